"""A radio with no seed, a listener who comes back, and batches."""

from contextlib import closing

from segue.store import Store
from segue.store.ratings import Rating
from tests.shelf import shelf, shelf_folder

__all__ = ["shelf", "shelf_folder"]


def listen(radio, genre, n):
    tracks = []
    for _ in range(n):
        tracks.append(track := radio.next())
        (radio.accept if track.genre == genre else radio.skip)(track)
    return tracks


def test_a_radio_with_no_seed_finds_what_is_liked(shelf):
    assert len({shelf.radio(genre="techno").next() for _ in range(12)}) > 1
    for random_seed in range(4):
        radio = shelf.radio(random_seed=random_seed)
        assert radio.peek() == radio.peek()
        assert [track.genre for track in listen(radio, "Baroque", 12)[-5:]] == ["Baroque"] * 5
    session = shelf.listen(year="1970s", station="Old")
    assert session.advance().year == 1970
    assert [play.verdict for play in session.trail()] == [None]


def test_a_station_returns_to_the_liked_tracks_that_have_rested_longest(shelf):
    first = listen(shelf.radio("organ0", station="Night"), "Baroque", 15)
    for _ in range(3):
        again = listen(shelf.radio(station="Night"), "Baroque", 15)
        liked = [track for track in again if track.genre == "Baroque"]
        assert len(set(liked)) == len(liked) >= 12
        assert set(liked[:3]) <= set(first[:5])
        first = [track for track in first if track not in liked] + liked


def test_an_old_favourite_can_be_skipped_banned_and_undone(shelf):
    listen(shelf.radio("organ0", station="Night", genre="baroque"), "Baroque", 15)
    session = shelf.listen(station="Night")
    first = session.advance()
    second = session.move_on(first, 1, skipped=True)
    assert (session.undo(), session.verdict(second), session.verdict(first)) == (
        first,
        "accepted",
        None,
    )
    session.leave(first, 1, skipped=True)
    shelf.never(second)
    left = list(iter(shelf.radio(station="Night").next, None))
    assert (len(left), first in left, second in left) == (13, False, False)


def test_a_new_radio_leans_on_the_past_only_if_it_has_history(shelf):
    usual = shelf.radio("organ0").choices(8)
    with closing(Store(shelf.folder)) as store:
        store.ratings.replace("mine", {usual[0].id: Rating(1), usual[2].id: Rating(5)})
    assert shelf.radio("organ0").peek().id == usual[0].id
    assert shelf.radio("organ0", history=True).peek().id == usual[2].id


def test_a_verdict_on_a_replay_is_a_new_play(shelf):
    listen(shelf.radio("organ0", station="Night", genre="baroque"), "Baroque", 15)
    radio = shelf.radio(station="Night")
    for _ in range(15):
        radio.accept(radio.peek())
    assert (radio.peek(), len(shelf.history("Night"))) == (None, 31)


def test_a_batch_is_what_would_play_with_no_verdicts_and_changes_nothing(shelf):
    radio = shelf.radio("organ1")
    radio.skip("organ5")
    batch, trail = radio.batch(20), radio.trail()
    assert radio.batch(5, batch[:4]) == batch[4:9]
    assert batch[0] not in radio.batch(50, without=[batch[0].id])
    assert radio.trail() == trail
    assert batch == [radio.next() for _ in range(20)]
