"""Drafts, and changing any stored list by its ids."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.errors import InputError, StaleError


def ids(tracks):
    return [track.id for track in tracks]


def entries(playlist):
    return [row.entry for row in playlist.details.rows]


def names(library):
    return [summary.name for summary in library.saved.summaries()]


def days_later(monkeypatch, days):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + days * 86400)


@pytest.mark.parametrize(
    ("seeds", "options", "name"),
    [
        (["organ1"], {}, "Like organ1"),
        (["organ1", "dance2"], {}, "Like organ1 and dance2"),
        (["organ1", "dance2", "dance3"], {}, "Like organ1 and others"),
        (["organ1", "dance2"], {"order": "path"}, "From organ1 to dance2"),
        ([], {"genre": "techno", "year": "1970s"}, "Techno · 1970s"),
        ([], {}, "A bit of anything"),
    ],
)
def test_a_draft_is_named_for_what_it_asks(shelf, seeds, options, name):
    assert shelf.saved.draft(shelf.playlist(seeds, 4, **options)).name == name


def test_a_draft_becomes_a_saved_playlist_under_the_same_id(shelf):
    draft = shelf.saved.draft(shelf.playlist("organ1", 5))
    assert shelf.saved_playlists() == []
    shelf.rename_playlist(draft.details.id, "Sunday")
    saved = shelf.saved_playlist("sunday")
    assert (saved.details.id, entries(saved)) == (draft.details.id, entries(draft))


def test_saving_under_a_taken_name_leaves_nothing_behind(shelf):
    kept = shelf.saved.draft(shelf.tracks()[:3], "Mine", save=True)
    with pytest.raises(InputError, match="already"):
        shelf.saved.draft(shelf.tracks()[3:5], "mine", save=True)
    assert names(shelf) == ["Mine"]
    assert shelf.saved_playlist("Mine") == kept


def test_the_same_draft_serves_again_until_it_is_edited(shelf):
    first, again = (shelf.saved.draft(shelf.playlist("organ1", 5)) for _ in range(2))
    assert entries(again) == entries(first)
    edited = shelf.saved.remove_entry(first.details.id, entries(first)[1])
    assert shelf.saved.draft(shelf.playlist("organ1", 5)).details.id != first.details.id
    assert shelf.saved_playlist(first.details.id) == edited


def test_only_drafts_that_nobody_touched_are_cleared_away(shelf, monkeypatch):
    tracks = shelf.tracks()[:4]
    fates = "old", "played", "cut", "moved", "named"
    made = {name: shelf.saved.draft(tracks, name) for name in fates}
    shelf.remove_from_playlist(made["cut"].details.id, [1])
    shelf.move_in_playlist(made["moved"].details.id, 1, 2)
    shelf.rename_playlist(made["named"].details.id, "named")
    days_later(monkeypatch, 29)
    shelf.sessions.listen_in_order(made["played"].details.id)
    shelf.saved.draft(tracks, "recent")
    assert "old" in names(shelf)
    days_later(monkeypatch, 2)
    shelf.saved.draft(tracks, "new")
    assert names(shelf) == ["named", "new", "recent", "moved", "cut", "played"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 5), st.none() | st.integers(0, 5), st.booleans())))
def test_edits_from_a_stale_view_hit_their_own_entries_and_can_be_undone(shelf, edits):
    original = shelf.saved.draft(shelf.tracks()[:3] * 2, str(time.time_ns()))
    key, seen, now = original.details.id, entries(original), original
    expected = list(seen)
    for which, beside, after in edits[:15]:
        entry = seen[which]
        if beside is None:
            now = shelf.saved.remove_entry(key, entry)
            expected = [each for each in expected if each != entry]
        elif not {entry, seen[beside]} <= set(expected):
            with pytest.raises(StaleError):
                shelf.saved.move_entry(key, entry, seen[beside], after=after)
        elif beside != which:
            now = shelf.saved.move_entry(key, entry, seen[beside], after=after)
            expected.remove(entry)
            expected.insert(expected.index(seen[beside]) + after, entry)
        assert entries(now) == expected
    while now.details.last_change:
        now = shelf.saved.undo(key, now.details.last_change.id)
    assert (now.details.rows, now.details.removed) == (original.details.rows, 0)


def test_undo_takes_back_only_the_change_that_was_seen(shelf):
    draft = shelf.saved.draft(shelf.playlist("organ1", 5))
    seen = shelf.saved.remove_entry(draft.details.id, entries(draft)[0]).details.last_change
    assert seen.label == "removing “organ1”"
    later = shelf.add_to_playlist(draft.details.id, "dance1")
    with pytest.raises(StaleError):
        shelf.saved.undo(draft.details.id, seen.id)
    assert shelf.saved_playlist(draft.details.id) == later


def test_another_request_keeps_hand_edits_and_can_be_undone(shelf):
    key = (draft := shelf.saved.draft(shelf.playlist("organ1", 6))).details.id
    shelf.remove_from_playlist(key, [2])
    edited = shelf.add_to_playlist(key, "dance1", at=2)
    revised = shelf.saved.revise(key, ["organ1", "organ2"], n=14, genre="baroque")
    assert (revised.name, len(revised)) == ("Like organ1 and organ2", 15)
    assert entries(revised)[:2] == entries(edited)[:2]
    assert draft[1].title == "organ2" or draft[1].id not in ids(revised)
    assert revised.notice == "Kept in spite of the filters, as your own choice: “dance1”."
    undone = shelf.saved.undo(key, revised.details.last_change.id)
    assert (undone, undone.name, undone.request) == (edited, edited.name, edited.request)


def test_a_removed_song_returns_when_it_is_made_a_seed(shelf):
    draft = shelf.saved.draft(shelf.playlist("organ1", 6))
    shelf.remove_from_playlist(draft.details.id, [2])
    assert shelf.saved.revise(draft.details.id, draft[1], n=3)[0] == draft[1]


def test_a_list_that_was_a_draft_keeps_its_tracks_from_day_to_day(shelf, monkeypatch):
    with monkeypatch.context() as then:
        days_later(then, -2)
        still, daily = (shelf.saved.draft(shelf.playlist([], 9), n, save=True) for n in "ab")
    shelf.saved.set_daily("b", True)
    assert shelf.refresh_all() == []
    assert shelf.saved_playlist("a") == still
    assert shelf.saved_playlist("b") != daily


def test_a_mix_is_read_by_its_id_and_never_changed(shelf):
    mix = shelf.mixes()[0]
    assert ids(shelf.saved_playlist(mix.id)) == ids(mix)
    assert [each.id for each in shelf.daily.stored()] == [each.id for each in shelf.mixes()]
    for change in (
        lambda: shelf.remove_from_playlist(mix.id, [1]),
        lambda: shelf.rename_playlist(mix.id, "x"),
        lambda: shelf.refresh_playlist(mix.id),
        lambda: shelf.delete_playlist(mix.id),
    ):
        with pytest.raises(InputError, match="Keep a copy"):
            change()
    assert names(shelf) == []


def test_rows_say_why_they_do_not_play(shelf):
    draft = shelf.saved.draft(shelf.tracks()[:3])
    shelf.never(draft[1])
    rows = shelf.saved_playlist(draft.details.id).details.rows
    assert [row.left_out for row in rows] == [None, "banned", None]


def test_a_track_added_in_an_exported_file_gets_an_id_when_the_list_is_opened(shelf, tmp_path):
    first, second, third = shelf.tracks()[:3]
    shelf.export(shelf.save_playlist("x", [first, second]), tmp_path / "x.m3u")
    with open(tmp_path / "x.m3u", "a") as file:
        print(third.path, file=file)
    assert shelf.saved.remove_entry("x", entries(shelf.saved.open("x"))[2]) == [first, second]


def test_a_path_stays_away(shelf):
    plain = shelf.path("organ1", "dance1", 10)
    avoided = plain[4]
    around = shelf.path("organ1", "dance1", 10, unlike=avoided)
    nearest = shelf.similar(avoided, 1)[0].track
    assert (around[0], len(around), around[-1]) == (plain[0], 10, plain[-1])
    assert not {avoided.id, nearest.id} & set(ids(around))
