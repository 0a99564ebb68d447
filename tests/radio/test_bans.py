"""Bans and changed verdicts reach the radios that are playing, and the counts."""

import pytest

from segue import Library
from segue.errors import InputError
from tests.stations import verdicts


def genres(session, n=4):
    return {track.genre for track in session.upcoming(n)}


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_a_banned_seed_steers_away_until_it_is_allowed(library, where):
    session = library.listen(["organ 0", "dance 0"])
    session.play(seed := library.track("organ 0"))
    before = session.upcoming(24), session.upcoming(1, after_skip=True)
    assert "organ" in genres(session, 8)
    if where == "here":
        session.never(seed)
    else:
        library.never(seed)
        session.pass_banned()
    assert session.advance().genre == "dance"
    assert genres(session) == {"dance"}
    assert session.source.title == "Radio from “dance 0”"
    assert {session.why(track).closest.title for track in before[0][:-1]} == {"dance 0"}
    with Library(library.folder) as restarted:
        assert restarted.session(session.id).upcoming(24) == session.upcoming(24)
    library.never(seed, False)
    assert session.why(library.track("organ 1")).closest == seed


def test_a_radio_whose_only_seed_is_banned_leaves_its_sound(library):
    session = library.listen("organ 0")
    session.play("organ 0")
    assert session.upcoming(1, after_skip=True)[0].genre == "organ"
    session.never("organ 0")
    assert session.why(session.advance()) is None
    assert session.source.title == "Radio"


def test_a_changed_verdict_is_learned_by_a_radio_that_is_playing(library):
    session = library.listen("organ 0")
    session.play(wrong := library.track("dance 0"))
    session.leave(wrong, 12, skipped=False)
    other = library.track("dance 1")
    assert session.why(other).closest == wrong
    [play] = library.sessions.heard(9)
    library.sessions.set_verdict(wrong, play.time, "skipped")
    assert session.why(other).closest.title == "organ 0"
    assert verdicts(library.sessions.heard(9)) == [("dance 0", "skipped")]
    with pytest.raises(InputError, match="no longer"):
        library.sessions.set_verdict(wrong, play.time + 1, None)


def test_a_station_counts_each_song_once_by_its_latest_verdict(library):
    for skipped in ([], [], ["organ 2"]):
        session = library.listen("organ 0", station="s")
        for title in ("organ 1", "organ 2", "organ 3"):
            (session.skip if title in skipped else session.accept)(title)
        library.rewind_station("s")
    library.never("organ 3")
    [station] = library.stations()
    assert (station.accepted, station.skipped) == (len(library.station_tracks("s")), 1) == (2, 1)


@pytest.mark.parametrize(
    ("seeds", "filters", "name"),
    [
        (["organ 0", "dance 0"], {}, "Radio from “organ 0” and 1 more"),
        ([], {"genre": ["organ", "dance"]}, "Radio: genre organ, dance"),
        ("organ 0", {"exclude_genre": "dance"}, "Radio from “organ 0”: no genre dance"),
    ],
)
def test_a_radio_is_named_after_what_it_builds_on(library, seeds, filters, name):
    assert library.listen(seeds, **filters).source.title == name
