import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue import Library
from segue.errors import InputError
from segue.names import likeness
from segue.radio import transfer
from segue.store.plays import Plays
from tests.stations import verdicts


@pytest.fixture
def exported(library, tmp_path):
    radio = library.radio("organ 0", station="Café", strategy="s2", year="1990-")
    radio.accept("organ 1")
    radio.never("dance 0")
    radio.play("dance 1")
    library.radio("dance 2", history=True)
    path = tmp_path / "history.json"
    path.write_text(library.export_history(), "utf-8")
    return path


@pytest.fixture
def fresh(analysed, tmp_path):
    with Library(shutil.copytree(analysed / "library", tmp_path / "fresh")) as library:
        yield library


def test_it_reaches_a_rebuilt_library_of_moved_files(library, exported, analysed, tmp_path):
    (music := tmp_path / "moved").mkdir()
    with Library(tmp_path / "rebuilt") as rebuilt:
        for number, name in enumerate(["organ1", "organ0"]):
            shutil.copy(analysed / f"music/organ/{name}.flac", music / f"{number}.flac")
        rebuilt.add([music], jobs=1)
        result = rebuilt.import_history(exported)
        assert (result.added, result.known) == (2, 0)
        assert sorted(label[:12] for label in result.unmatched) == [
            f"dance band {number}" for number in range(3)
        ]

        shutil.copytree(analysed / "music/dance", music / "later")
        rebuilt.add(jobs=1)
        assert rebuilt.import_history(exported) == transfer.Imported(4, 2, [])
        assert rebuilt.import_history(exported) == transfer.Imported(0, 6, [])
        assert verdicts(rebuilt.history()) == verdicts(library.history())
        assert rebuilt.stations() == library.stations()
        assert [track.title for track in rebuilt.never_tracks()] == ["dance 0"]


def test_the_later_verdict_wins_in_any_order(library, exported, fresh, tmp_path):
    library.radio(station="café").skip("dance 1")
    (later := tmp_path / "later.json").write_text(library.export_history(), "utf-8")
    for path in (exported, later, exported):
        fresh.import_history(path)
    assert fresh.history() == library.history()


def test_a_renamed_station_does_not_come_back(library, exported):
    library.rename_station("café", "other")
    assert library.import_history(exported).added == 0
    assert [station.name for station in library.stations()] == ["other"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows(library, exported, fresh, encoding):
    text = json.dumps(json.loads(exported.read_text()), indent=2, ensure_ascii=False)
    exported.write_text(text, encoding, newline="\r\n")
    fresh.import_history(exported)
    assert fresh.export_history() == library.export_history()


def test_files_that_are_cut_short_foreign_or_too_large(exported, fresh, monkeypatch):
    whole = exported.read_text()
    for text, message in [(whole[:-20], "not whole JSON"), ("[]", "segue history export")]:
        exported.write_text(text)
        with pytest.raises(InputError, match=message):
            fresh.import_history(exported)
    monkeypatch.setattr(transfer, "LARGEST_MEGABYTES", 0)
    with pytest.raises(InputError, match="limit"):
        fresh.import_history(exported)


def slots(value):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        yield value, key
        if isinstance(child, dict | list) and key != "marks":
            yield from slots(child)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([None, [], {}, [[[]]], "", "9" * 30, -1, 10**400, float("nan")]))
def test_a_damaged_file_is_refused_whole_or_does_no_harm(exported, fresh, data, junk):
    document, before = json.loads(exported.read_text()), fresh.export_history()
    holder, key = data.draw(st.sampled_from(list(slots(document))))
    holder[key] = junk
    (damaged := exported.with_name("damaged.json")).write_text(json.dumps(document))
    try:
        fresh.import_history(damaged)
    except InputError:
        assert fresh.export_history() == before
    else:
        assert all(0 < step.time < 2**32 for step in fresh.history())


@pytest.mark.parametrize("path", ["", ".", "/"])
def test_a_path_with_no_name_can_be_compared(library, path):
    track = library.track("dance 0")
    assert 0 < likeness(track, replace(track, path=Path(path))) < 1


def test_many_tracks_are_saved_together(library, exported, fresh, monkeypatch):
    saved, save = [], Plays.save

    def counting(self, plays):
        saved.append(len(plays := list(plays)))
        save(self, plays)

    monkeypatch.setattr(Plays, "save", counting)
    monkeypatch.setattr(transfer, "_TRACKS_AT_ONCE", 3)
    assert fresh.import_history(exported) == transfer.Imported(6, 0, [])
    assert (saved, fresh.history()) == ([3, 2], library.history())


def test_two_records_of_one_track_share_their_plays(library, exported, fresh):
    document = json.loads(exported.read_text())
    document["tracks"] *= 2
    exported.write_text(json.dumps(document))
    assert fresh.import_history(exported) == transfer.Imported(6, 6, [])
    assert fresh.history() == library.history()
