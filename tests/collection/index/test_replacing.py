"""While descriptions are being replaced, everything works from the old ones."""

import shutil

import numpy as np
import pytest

import segue
from segue.analysis.methods import Description, method_named
from segue.errors import OutOfDateError
from tests.music import song, write


@pytest.fixture(params=["not begun", "half done"])
def upgraded(scanned, songs, monkeypatch, request):
    """The new descriptions are the old ones backward, so any mixing of the two shows."""
    scanned.add(write(songs / "copy.mp3", song("plucked", 1)))
    method = method_named("facets")
    describe = method.describe

    def backward(sound):
        summary, detail, _ = describe(sound)
        return Description(summary[::-1], np.flip(detail.reshape(-1, len(summary)), 1).ravel())

    monkeypatch.setattr(method, "describe", backward)
    monkeypatch.setattr(method, "descriptors", "facets/next")
    if request.param == "half done":
        assert scanned.add([songs / "dance"]).outdated
    with segue.Library(scanned.folder) as reopened:
        yield reopened


def test_counts_and_copies(upgraded):
    assert upgraded.methods()["facets"] == 13
    assert upgraded.browse.methods_of(upgraded.track("organ0")) == ["facets"]
    assert [[t.path.name for t in group] for group in upgraded.duplicates()] == [
        ["1.flac", "copy.mp3"]
    ]
    assert len(upgraded.playlist("dance0")) == 12
    assert len(upgraded.radio("dance0").choices(1)) == 1


@pytest.mark.parametrize("style", ["dance", "organ"])
def test_a_seed_from_outside_finds_its_like_and_its_copy(upgraded, tmp_path, style):
    matches = upgraded.similar(write(tmp_path / "new.flac", song(style, 9)), 4)
    assert [match.track.genre for match in matches] == [style] * 4
    copy = write(tmp_path / "copy.m4a", song(style, 2))
    assert upgraded.similar(copy)[0].track.title == f"Étude {style}2"
    assert f"Étude {style}2" not in [track.title for track in upgraded.playlist(copy)]


def test_a_track_added_meanwhile_is_a_seed_and_at_the_end_a_result(upgraded, songs):
    new = write(songs / "new.flac", song("organ", 9))
    assert upgraded.add(new).outdated
    radio = upgraded.radio(new)
    assert radio.next().genre == "organ"
    assert not upgraded.add().outdated
    assert upgraded.methods()["facets"] == 14
    assert new in [track.path for track in upgraded.playlist("organ0", 5)]
    radio._next_look = 0
    assert len(list(iter(radio.next, None))) == 11


def test_queries_do_not_write_the_index_again(upgraded):
    upgraded.similar("dance0")
    before = (upgraded.folder / "facets.index").stat().st_ino
    with segue.Library(upgraded.folder) as reopened:
        reopened.similar("dance0")
    assert (upgraded.folder / "facets.index").stat().st_ino == before


@pytest.mark.parametrize("upgraded", ["not begun"], indirect=True)
def test_a_scan_with_the_music_unplugged_keeps_the_old(upgraded, songs, tmp_path):
    songs.rename(tmp_path / "away")
    upgraded.add()
    assert upgraded.methods()["facets"] == 13
    with pytest.raises(OutOfDateError):
        upgraded.similar(write(tmp_path / "new.flac", song("dance", 9)))
    shutil.move(tmp_path / "away", songs)
    upgraded.add(songs / "dance")
    assert upgraded.methods()["facets"] == 4
