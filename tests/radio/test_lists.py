import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue import Library
from segue.errors import InputError, SeedError
from segue.radio.sources import followed
from segue.store import Store
from segue.store.playlists import StoredEntry
from segue.store.sessions import Progress
from tests.stations import own_music, verdicts


@pytest.fixture
def songs(library):
    return [library.track(f"organ {number}") for number in range(5)]


def stored(library, tracks):
    """Save a list, or change it in place. Return its id."""
    with closing(Store(library.folder)) as store:
        if not store.playlists.find("Evening"):
            library.save_playlist("Evening", tracks)
        playlist_id = store.playlists.find("Evening").id
        store.playlists.set_tracks(playlist_id, [StoredEntry(track.id) for track in tracks])
    return playlist_id


def rest(session):
    return [session.track, *session.upcoming(99)]


def test_a_list_plays_in_order_and_is_judged_like_a_radio(library, songs):
    session = library.sessions.listen_in_order([*songs, songs[0]])
    played = []
    for heard in (12, 1, 7, 0, 12, 12):
        played.append(session.track)
        session.move_on(session.track, heard, skipped=True)
    assert (played, session.track) == ([*songs, songs[0]], None)
    assert verdicts(library.history()) == [
        ("organ 0", "accepted"),
        ("organ 1", "skipped"),
        ("organ 2", None),
        ("organ 4", "accepted"),
        ("organ 0", "accepted"),
    ]


def test_leaving_twice_moves_on_once(library, songs):
    session = library.sessions.listen_in_order(songs)
    assert [session.move_on(songs[0], 1, skipped=True) for _ in range(2)] == [songs[1]] * 2


def test_it_begins_on_the_chosen_track_even_if_the_position_is_stale(library, database, songs):
    twice = [*songs, songs[1]]
    places = [
        library.sessions.listen_in_order(twice, at, songs[1]).source.position for at in (0, 4, 99)
    ]
    assert places == [1, 5, 5]
    with pytest.raises(InputError, match="no longer in this list"):
        library.sessions.listen_in_order(songs, 0, library.track("dance 0"))
    assert database.value("SELECT count(*) FROM sessions") == 3


def test_it_follows_edits_and_outlasts_its_playlist(library, songs):
    a, b, c, d, e = songs
    session = library.sessions.listen_in_order(stored(library, songs), 1)
    session.note_progress(b, Progress(5, 5))
    stored(library, [e, a, b, d])
    assert (rest(session), session.source[-2:], session.progress) == (
        [b, d],
        (2, 4),
        Progress(5, 5),
    )
    stored(library, [e, a, d, c])
    assert (rest(session), session.progress) == ([d, c], Progress())
    library.delete_playlist("Evening")
    assert (rest(session), session.source.playlist, session.source.name) == (
        [d, c],
        None,
        "Evening",
    )
    assert library.history() == []


def test_a_list_that_has_ended_goes_on_to_what_is_added(library, songs):
    session = library.sessions.listen_in_order(stored(library, songs[:1]))
    assert session.move_on(songs[0], 12, skipped=False) is None
    stored(library, songs[:2])
    assert rest(session) == rest(session) == [songs[1]]


@given(st.permutations(range(8)), st.sets(st.integers(0, 7)), st.integers(0, 7))
def test_a_place_follows_its_entry_and_never_passes_the_next_that_stayed(order, removed, position):
    new = [entry for entry in order if entry not in removed]
    ahead = new[followed(list(range(8)), new, position) :]
    if position in new:
        assert ahead[0] == position
    elif stayed := [entry for entry in new if entry > position]:
        assert min(stayed) in ahead


@pytest.mark.parametrize(
    ("new", "ahead"),
    [([1, 3, 4], [3, 4]), ([1, 7, 8, 4], [7, 8, 4]), ([7, 8, 3], [7, 8, 3]), ([7, 1], [])],
)
def test_the_tracks_that_replace_the_playing_one_are_not_passed_over(new, ahead):
    assert new[followed([1, 2, 3, 4], new, 1) :] == ahead


@pytest.mark.parametrize(
    ("position", "edit", "expected"),
    [
        (0, lambda library: library.remove_from_playlist("Evening", [1]), "bcad"),
        (3, lambda library: library.remove_from_playlist("Evening", [4]), "d"),
        (3, lambda library: library.remove_from_playlist("Evening", [1]), "ad"),
        (2, lambda library: library.remove_from_playlist("Evening", [3, 4]), "d"),
        (0, lambda library: library.move_in_playlist("Evening", 1, 5), "a"),
        (3, lambda library: library.move_in_playlist("Evening", 4, 1), "aabcd"),
    ],
)
def test_two_entries_of_one_track_are_told_apart(library, songs, position, edit, expected):
    named = dict(zip("abcde", songs, strict=True))
    session = library.sessions.listen_in_order(
        stored(library, [named[key] for key in "abcad"]), position
    )
    edit(library)
    assert rest(session) == [named[key] for key in expected]


def test_banned_and_missing_entries_are_passed_over_and_refused_by_name(
    library, analysed, tmp_path
):
    music = own_music(library, analysed, tmp_path / "music")
    a, b, c, d = songs = [library.track(f"organ {number}") for number in range(4)]
    session = library.sessions.listen_in_order(songs)
    c.path.unlink()
    with pytest.raises(SeedError, match="organ 2: its file is missing"):
        library.sessions.listen_in_order(songs, 2, c)
    library.add([music], jobs=1)
    library.never(a)
    assert rest(session) == [b, d]
    with pytest.raises(SeedError, match="organ 0: it is set to Never play"):
        library.sessions.listen_in_order(songs, 0, a)
    library.forget(b)
    assert rest(session) == [d]
    with pytest.raises(InputError, match="Nothing in this list can play"):
        library.sessions.listen_in_order([a, c])


@pytest.mark.parametrize(
    ("step", "effect"),
    [
        (lambda session: session.move_on(session.track, 4, skipped=True), "skipped"),
        (lambda session: session.move_on(session.track, 10, skipped=True), "accepted"),
        (lambda session: session.move_on(session.track, 0, skipped=True), None),
        (lambda session: session.play(session.upcoming(2)[-1]), None),
        (lambda session: (session.never(session.track), session.advance()), "banned"),
    ],
    ids=["skip", "yes", "silent", "jump", "never"],
)
@pytest.mark.parametrize("kind", ["list", "radio"])
def test_undo_names_the_step_and_returns_to_its_second(library, songs, step, effect, kind):
    session = (
        library.sessions.listen_in_order(songs) if kind == "list" else library.listen(songs[0])
    )
    track = session.move_on(session.advance(), 12, skipped=False)
    before = library.history()
    session.note_progress(track, progress := Progress(4.5, 4, ((0, 1), (1.5, 4.5))))
    step(session)
    assert session.progress == Progress()
    with Library(library.folder) as restarted:
        resumed = restarted.session(session.id)
        assert resumed.last_step() == (track, effect)
        assert resumed.undo() == resumed.track == track
        assert resumed.progress == progress
    assert (library.history(), library.never_tracks()) == (before, [])


@pytest.mark.parametrize("kind", ["list", "radio"])
def test_undo_starts_a_track_that_had_ended_from_the_top(library, songs, kind):
    session = (
        library.sessions.listen_in_order(songs) if kind == "list" else library.listen(songs[0])
    )
    session.play(songs[0])
    session.note_progress(songs[0], Progress(12, 12))
    session.move_on(songs[0], 12, skipped=False)
    assert (session.undo(), session.progress) == (songs[0], Progress())


@pytest.mark.parametrize("kind", ["list", "radio"])
def test_never_play_stores_a_skip(library, songs, kind):
    session = (
        library.sessions.listen_in_order(songs) if kind == "list" else library.listen(songs[4])
    )
    before = library.history()
    session.play(songs[0])
    session.never(songs[0]), session.never(songs[2])
    stored = [(play.track, play.verdict, play.heard) for play in library.history()[len(before) :]]
    assert stored == [(songs[0], "skipped", 0), (songs[2], "skipped", None)]
    assert [session.undo(), session.undo()] == [songs[2], songs[0]]
    assert not any(play.verdict == "skipped" for play in library.history())


def test_a_list_is_read_while_another_program_writes(library, songs, monkeypatch):
    monkeypatch.setattr("segue.store.database._WAIT_SECONDS", 0)
    session_id = library.sessions.listen_in_order(stored(library, songs), 1).id
    library.remove_from_playlist("Evening", [2])
    with (
        Library(library.folder) as restarted,
        closing(sqlite3.connect(library.folder / "library.sqlite")) as writer,
    ):
        writer.execute("BEGIN IMMEDIATE")
        session = restarted.session(session_id)
        session.pass_banned()
        assert (rest(session), session.progress) == (songs[2:], Progress())
        assert (session.last_step(), len(session.trail())) == ((songs[0], None), 2)


def test_a_song_that_is_not_in_the_list_does_not_end_the_one_that_is_on(library, songs):
    session = library.sessions.listen_in_order(songs)
    with pytest.raises(InputError, match="no longer in this list"):
        session.play("dance 0", heard=12)
    assert (session.track, library.history()) == (songs[0], [])


def test_with_nothing_to_take_back_undo_goes_up_the_list(library, songs):
    library.never(songs[1])
    session = library.sessions.listen_in_order(songs, 2)
    assert [session.undo(), session.undo(), session.track] == [songs[0], None, songs[0]]


def test_more_steps_than_can_be_undone_keep_the_latest(library, songs, monkeypatch):
    monkeypatch.setattr("segue.radio.session.UNDO_DEPTH", 2)
    session = library.sessions.listen_in_order(songs)
    for track in songs:
        session.move_on(track, 1, skipped=True)
    assert [session.undo(), session.undo()] == [songs[4], songs[3]]
    assert len(library.history()) == 3


@pytest.mark.parametrize("kind", ["list", "radio"])
def test_never_play_pressed_twice_is_one_skip_and_one_step(library, songs, kind):
    session = (
        library.sessions.listen_in_order(songs) if kind == "list" else library.listen(songs[4])
    )
    session.play(songs[0])
    session.never(songs[0]), session.never(songs[0])
    assert [play.track for play in library.history() if play.verdict == "skipped"] == [songs[0]]
    assert (session.undo(), session.track, library.never_tracks()) == (songs[0], songs[0], [])
