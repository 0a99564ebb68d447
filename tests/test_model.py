"""The model, from a library's point of view. The weights are stand-ins."""

import shutil

import numpy as np
import pytest

import segue
from segue.collection import scanner
from segue.errors import NoModelError, NotAnalysedError
from tests.models import install_stand_in, real_wheel
from tests.music import song, write
from tests.programs import run_segue


def facets_of(library):
    return list(library.similar("dance0")[0].facets)


def test_without_it_everything_gives_the_command(scanned):
    for ask in (
        lambda: scanned.add(method="neural"),
        lambda: scanned.similar("dance0", method="neural"),
        lambda: scanned.playlist("dance0", instrumental=True),
        lambda: scanned.radio("dance0", exclude_sounds="calm"),
    ):
        with pytest.raises(NoModelError, match="segue model install"):
            ask()
    install_stand_in(scanned.folder)
    with pytest.raises(NotAnalysedError, match="Run: segue add"):
        scanned.playlist("dance0", vocals=True)


def test_it_is_mentioned_once(tmp_path, songs):
    said = [run_segue(tmp_path / "l", "add", songs / f"dance/{n}.flac").stderr for n in (0, 1)]
    assert ["segue model install" in each for each in said] == [True, False]


def test_one_decode_serves_both_methods(empty_library, songs, workers, tmp_path):
    install_stand_in(empty_library.folder)
    assert (empty_library.add(songs).new, len(workers.opened)) == (12, 12)
    assert (empty_library.default_method(), facets_of(empty_library)[-1]) == ("neural", "style")
    assert empty_library.add(method="facets").unchanged == len(workers.opened) == 12
    assert empty_library.track("dance0").vocals is not None
    with segue.Library(tmp_path / "plain") as plain:
        plain.add(songs)
        ours, theirs = (each.similar("dance0", 11, "facets") for each in (empty_library, plain))
    assert [m.similarity for m in ours] == [m.similarity for m in theirs]
    outside = write(tmp_path / "outside.mp3", song("organ", 1))
    assert empty_library.similar(outside)[0].track.title == "Étude organ1"
    assert len(empty_library.playlist(outside)) == 12  # Its copy stays out.


def test_it_is_the_default_only_while_it_covers_the_library(scanned, songs):
    install_stand_in(scanned.folder)
    scanned.add(songs / "dance")
    assert (scanned.default_method(), len(scanned.playlist("dance0"))) == ("facets", 12)
    scanned.add()
    assert scanned.default_method() == "neural"
    scanned.add(write(songs / "new.flac", song(seed=9)), "facets")
    assert (scanned.default_method(), len(scanned.playlist("dance0"))) == ("facets", 13)
    scanned.add()
    assert (scanned.default_method(), scanned.remove_model()) == ("neural", True)
    assert scanned.add(write(songs / "newer.flac", song(seed=8))).new == 1
    assert (scanned.default_method(), len(scanned.playlist("dance0"))) == ("facets", 14)


@pytest.mark.parametrize("finish", [True, False])
def test_much_music_plays_before_the_model_has_heard_it(empty_library, songs, monkeypatch, finish):
    monkeypatch.setattr(scanner, "MOST_AT_ONE_GO", 5)
    install_stand_in(empty_library.folder)
    meanwhile = []

    def tell(_):
        meanwhile.append((empty_library.default_method(), len(empty_library.playlist("dance0"))))

    report = empty_library.add(songs, finish=finish, tell=tell)
    assert (report.new, report.unchanged, meanwhile) == (12, 0, [("facets", 12)])
    assert empty_library.default_method() == ("neural" if finish else "facets")


def test_a_station_keeps_what_it_learned_even_of_files_that_are_gone(scanned, songs):
    radio = scanned.radio("organ0", station="Night", weights={"rhythm": 2})
    radio.skip("dance0")
    (songs / "organ/0.flac").unlink()
    install_stand_in(scanned.folder)
    scanned.add()
    resumed = scanned.radio(station="Night")
    assert resumed._index.method.name == "neural"
    assert [track.genre for track in resumed.choices(3)] == ["organ"] * 3
    assert resumed.why(resumed.peek()).closest.title == "Étude organ0"


@pytest.mark.slow
def test_a_cluster_gets_the_weights_from_the_caller(tmp_path, songs):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    points = []
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        for name, address in [("near", None), ("far", cluster.scheduler_address)]:
            install_stand_in(tmp_path / name)
            with segue.Library(tmp_path / name) as library:
                library.add(songs / "dance", cluster=address, jobs=1)
                points.append(library._indexes.get("neural").points)
    np.testing.assert_array_equal(*points)


def test_the_commands(scanned, tmp_path):
    def run(*arguments):
        done = run_segue(scanned.folder, *arguments)
        return done.stdout + done.stderr

    wheel = shutil.copy(real_wheel(), tmp_path / "saved as.zip")
    assert "not installed" in run("model", "status")
    assert "Jordi Pons" in run("model", "install", "--from", wheel)
    scanned.add()
    assert "12 of 12 tracks" in run("model")
    assert "Vocals" in run("show", "dance0")
    assert "Did you mean piano?" in run("playlist", "dance0", "--sounds", "calm, pinao")
    assert "Removed" in run("model", "remove")
    assert scanned.default_method() == "facets"
