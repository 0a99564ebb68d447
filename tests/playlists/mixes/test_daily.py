"""The day's mixes, through the library."""

import os
import shutil
import time
from contextlib import closing
from datetime import date, timedelta
from itertools import pairwise

import pytest

import segue
from segue.errors import EmptyLibraryError, InputError
from segue.store import Store
from segue.store.playlists import DAYS_KEPT
from segue.store.ratings import Rating
from tests.music import song, write

DAY = date(2027, 1, 31)
NOON = time.mktime(DAY.timetuple()) + 43200


def rate(library, ratings):
    with closing(Store(library.folder)) as store:
        store.ratings.replace("t", ratings)


def is_stored(library, day):
    with closing(Store(library.folder)) as store:
        return bool(store.mixes.of_day(day))


def styles(mix):
    return {track.title.rstrip("0123456789") for track in mix}


def by_number(mixes):
    return {mix.number: (mix.name, styles(mix)) for mix in mixes}


def days(library, count, n=None):
    return [library.mixes(n, DAY + timedelta(number)) for number in range(count)]


def test_each_cluster_gets_a_mix_that_keeps_its_name_and_changes_daily(shelf):
    week = days(shelf, 7)
    genres = {(mix.name.partition(":")[0], *styles(mix)) for mix in week[0]}
    assert genres == {("Baroque", "organ"), ("Folk Rock", "plucked"), ("Techno", "dance")}
    assert all(by_number(mixes) == by_number(week[0]) for mixes in week)
    for one_mix in zip(*week, strict=True):
        assert {len(mix) for mix in one_mix} == {8}
        assert sum(len({*after} - {*before}) for before, after in pairwise(one_mix)) >= 6 * 4


def test_the_same_day_gives_the_same_whatever_happens_between(shelf, tmp_path):
    with segue.Library(shutil.copytree(shelf.folder, tmp_path / "twin")) as twin:
        twin.mixes(day="2027-03-01")
        first = twin.mixes(day="2027-01-31")
    assert shelf.mixes(day=DAY) == first
    radio = shelf.listen(first[0][0])
    for _ in range(6):
        radio.leave(radio.advance(), 1, skipped=True)
    shelf.mixes(8, DAY + timedelta(1))
    assert shelf.mixes(day=DAY) == shelf.mixes(5, DAY)[:3] == first
    assert shelf.mixes(2, DAY) == first[:2]


def test_asking_once_for_many_leaves_the_usual_ones_as_they_were(shelf, tmp_path):
    shelf.mixes(day=DAY)
    with segue.Library(shutil.copytree(shelf.folder, tmp_path / "twin")) as twin:
        assert len(twin.mixes(9, DAY)) > 3
        assert twin.mixes(day="2027-05-05") == shelf.mixes(day="2027-05-05")


def test_a_mix_keeps_its_number_as_the_library_grows_and_is_refitted(shelf, music):
    shelf.forget(music / "dance")
    before = by_number(shelf.mixes(2, DAY))
    shelf.add(music)
    after = by_number(shelf.mixes(3, DAY + timedelta(1)))
    assert {number: after[number] for number in before} == before
    assert after[3][1] == {"dance"}


def test_bans_and_rules_apply_at_once(shelf):
    first = shelf.mixes(day=DAY)
    shelf.never(banned := next(mix for mix in first if styles(mix) == {"organ"})[0])
    (shelf.folder / "rules.toml").write_text('[exclude]\ngenre = "techno"')
    for mixes in days(shelf, 4):
        assert set().union(*map(styles, mixes)) == {"organ", "plucked"}
        assert all(banned not in mix for mix in mixes)


def test_liked_tracks_come_more_often_and_disliked_ones_never(shelf, monkeypatch):
    monkeypatch.setattr("segue.playlists.mixes.daily.SHORTEST", 4)
    monkeypatch.setattr("segue.playlists.mixes.daily.LENGTH", 4)
    monkeypatch.setattr("segue.playlists.mixes.daily._CORE", 1)
    monkeypatch.setattr("segue.playlists.mixes.daily._REACH", 1)
    ids = [shelf.track(f"organ{number}").id for number in range(16)]
    liked, disliked, heard, unheard = ids[::4], ids[1::4], ids[2::4], ids[3::4]
    stars = dict.fromkeys(liked, 5) | dict.fromkeys(disliked, 2) | dict.fromkeys(heard, 3)
    rate(shelf, {id: Rating(each, 1, NOON) for id, each in stars.items()})
    played = [track.id for mixes in days(shelf, 30) for mix in mixes for track in mix]
    times = [sum(map(played.count, group)) for group in (liked, unheard, heard, disliked)]
    assert times[0] > times[1] > times[2] > times[3] == 0


def test_rediscovery_holds_what_is_liked_and_long_unplayed(shelf):
    assert [mix.number for mix in shelf.mixes(day=DAY)] == [1, 2, 3]
    old, recent = NOON - 400 * 86400, NOON - 86400
    ratings = {
        "organ1": Rating(5, 3, old),
        "dance1": Rating(None, 30, old),
        "dance2": Rating(4),
        "organ2": Rating(5, 3, recent),
        "organ3": Rating(1, 3, old),
    }
    rate(shelf, {shelf.track(title).id: each for title, each in ratings.items()})
    last = shelf.mixes(day=DAY)[-1]
    assert (last.name, {t.title for t in last}) == ("Rediscovery", {"organ1", "dance1", "dance2"})


def test_the_smallest_libraries(empty_library, tmp_path):
    with pytest.raises(EmptyLibraryError):
        empty_library.mixes()
    for number in range(4):
        empty_library.add(write(tmp_path / f"{number}.flac", song("organ", number)))
        [mix] = empty_library.mixes(6, DAY + timedelta(number))
        assert len(set(mix)) == number + 1
    empty_library.never(empty_library.tracks())
    assert empty_library.mixes() == []


def test_a_recording_comes_once_at_its_best_copy(scanned, songs):
    for number in range(4):
        write(songs / f"phone/{number}.mp3", song("organ", number))
    scanned.add()
    paths = [track.path for mix in scanned.mixes(3) for track in mix]
    assert sorted(paths) == sorted(songs.glob("*/*.flac"))


def test_a_library_that_cannot_be_written_still_answers(shelf, monkeypatch):
    shelf.close()
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
        with segue.Library(shelf.folder) as read_only:
            mixes = read_only.mixes(day=DAY)
    assert not is_stored(shelf, DAY)
    assert shelf.mixes(day=DAY) == mixes != []


def test_to_be_in_a_mix_is_not_history(shelf):
    assert shelf.removing([shelf.mixes()[0][0]]).history == 0


def test_old_days_go_but_never_today(scanned):
    scanned.mixes()
    for number in range(DAYS_KEPT + 1):
        scanned.mixes(day=date(2001, 1, 1) + timedelta(number))
    assert is_stored(scanned, date.today())
    assert not is_stored(scanned, date(2001, 1, 1))


@pytest.mark.parametrize("bad", [{"n": 0}, {"n": 25}, {"day": "31/01/2027"}, {"day": "2027-02-30"}])
def test_bad_input_is_refused(shelf, bad):
    with pytest.raises(InputError):
        shelf.mixes(**bad)


def test_a_cluster_returns_when_its_rule_is_lifted(shelf):
    def kinds(days):
        return {style for mix in shelf.mixes(3, DAY + timedelta(days)) for style in styles(mix)}

    kinds(0)
    (shelf.folder / "rules.toml").write_text("[exclude]\ngenre = 'baroque'")
    assert kinds(1) == {"dance", "plucked"}
    (shelf.folder / "rules.toml").unlink()
    assert sorted(map(styles, shelf.mixes(3, DAY + timedelta(2))), key=min) == [
        {"dance"},
        {"organ"},
        {"plucked"},
    ]
