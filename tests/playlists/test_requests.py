"""Lists with no seed, with a shape, and by what the owner has done."""

import time
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import InputError
from segue.playlists.order import shaped
from segue.selection.request import drawn_seed
from segue.selection.works import in_order, movement
from segue.store import Store
from segue.store.ratings import Rating
from segue.track import Track
from tests.music import song, write
from tests.programs import run_segue
from tests.shelf import music, shelf, shelf_folder

__all__ = ["music", "shelf", "shelf_folder"]

TRACK = Track(id=1, path=Path("a"), duration=1)


def test_no_seed_is_needed(shelf):
    lists = [shelf.playlist([], 6, genre="techno", year="1980-") for _ in range(8)]
    assert all(len(tracks) == 6 for tracks in lists)
    assert {(t.genre, t.year >= 1980) for tracks in lists for t in tracks} == {("Techno", True)}
    assert len(set(map(tuple, lists))) > 1
    again = shelf.playlist(n=6, genre="techno", year="1980-", random_seed=lists[0].random_seed)
    assert again == lists[0]
    assert len({tuple(shelf.playlist("organ0", 8, variety=1)) for _ in range(8)}) > 1


@pytest.mark.parametrize("random_seed", [0, 1, 89])
def test_a_drawn_seed_is_far_from_the_unlike_though_that_is_most_music(shelf, random_seed):
    tracks = shelf.playlist([], 5, unlike=["organ0", "dance0"], random_seed=random_seed)
    assert {track.genre for track in tracks} == {"Folk Rock"}


def test_each_drawn_seed_is_another():
    assert len({drawn_seed() for _ in range(100)}) > 95


def test_an_impossible_request_names_its_filter(shelf):
    done = run_segue(shelf.folder, "playlist", "--year", "1890s")
    assert (
        done.stderr
        == 'segue: No track is left to play. All are left out by the filter year "1890s".\n'
    )


def test_a_large_seed_gives_its_own_kind(shelf, music, monkeypatch):
    monkeypatch.setattr("segue.playlists.generator.MOST_ANCHORS", 10)
    assert {track.genre for track in shelf.playlist(music / "dance", 12)} == {"Techno"}


@given(st.lists(st.floats(0, 1), min_size=1), st.sampled_from(["rising", "falling", "arc"]))
def test_shapes(energies, shape):
    tracks = [replace(TRACK, energy=energy) for energy in energies]
    result = [track.energy for track in shaped(tracks, shape, 3)]
    peak = {"rising": len(result), "falling": 0, "arc": result.index(max(result))}[shape]
    assert sorted(result) == sorted(energies)
    assert result == sorted(result[:peak]) + sorted(result[peak:], reverse=True)


def test_a_shape_still_parts_an_artists_tracks(shelf):
    tracks = [replace(TRACK, energy=n, artist=artist) for n, artist in enumerate("aabbcc")]
    assert [track.artist for track in shaped(tracks, "rising", 1)] == list("ababcc")
    for made in (shelf.playlist(n=48, order="rising"), shelf.sort(shelf.tracks(), order="rising")):
        assert max(t.energy for t in made[:10]) < min(t.energy for t in made[-10:])


@pytest.mark.parametrize(
    "titles",
    [
        ["Symphony No. 5: I. Allegro", "Symphony No. 5: IV. Finale", "Symphony No. 5: IX. Coda"],
        ["Sonata in A - 1. Adagio", "Sonata in A - 2. Presto", "Sonata in A - 10. Fine"],
        [f"Sonata, Op. 27, No. 2: {each}" for each in ("I. Adagio", "II. Presto", "III Finale")],
        ["Trio No. 5 I. Allegro", "Trio No. 5 — II. Adagio", "Trio No. 5, III. Fine"],
    ],
)
def test_movements_are_known_by_their_titles(titles):
    first, second, third = tracks = [replace(TRACK, title=title, album="X") for title in titles]
    other = replace(first, album="Another performance")
    assert in_order([third, TRACK, other, first, second]) == [first, TRACK, other, *tracks[1:]]
    assert not any(
        movement(replace(TRACK, title=t))
        for t in ["Song - 2011 Remaster", "Me: I Am", "Nocturne, Op. 9, No. 2: Andante"]
    )


def test_movements_never_play_out_of_order(scanned, songs):
    for number in range(1, 6):
        tags = {"work": "Suite", "movementnumber": str(number), "movement": str(number)}
        write(songs / f"part{number}.flac", song("organ", 20 - number), **tags)
    scanned.add()
    radio = scanned.radio("organ0")
    for tracks, expected in [
        (scanned.playlist("organ0"), [1, 2, 3, 4, 5]),
        (scanned.playlist("part3"), [3, 4, 5]),
        (scanned.playlist("dance0", order="falling"), [1, 2, 3, 4, 5]),
        (scanned.path("dance0", "organ0"), [1, 2, 3, 4, 5]),
        (scanned.sort(scanned.tracks()[::-1]), [1, 2, 3, 4, 5]),
        (scanned.path("dance0", "part1"), [1]),
        (iter(radio.next, None), None),
    ]:
        numbers = [track.movement_number for track in tracks if track.work]
        assert numbers
        assert numbers == (expected or sorted(numbers))


def test_a_path_takes_stops_and_minutes(shelf):
    path = shelf.path("organ0", "organ9", 15, via=["dance0", "plucked0"])
    titles = [track.title for track in path]
    places = list(map(titles.index, ["organ0", "dance0", "plucked0", "organ9"]))
    assert (len(set(path)), places[0], places[-1]) == (15, 0, 14)
    assert all(b - a > 2 for a, b in pairwise(places))
    timed = shelf.path("organ0", "dance0", minutes=2)
    assert sum(track.duration for track in timed) == pytest.approx(120, abs=10)
    with pytest.raises(InputError, match="at least 3"):
        shelf.path("organ0", "organ9", 2, via="dance0")


def rate(library, ratings):
    with closing(Store(library.folder)) as store:
        store.ratings.replace("mine", ratings)


def test_what_was_just_skipped_or_is_rated_low_comes_last(shelf):
    usual = shelf.playlist("organ0", 8, order="rank")
    shelf.radio("dance0", history=True).skip(usual[1])
    rate(shelf, {usual[2].id: Rating(2), usual[3].id: Rating(3)})
    usual = shelf.tracks_by_id(track.id for track in usual)
    assert shelf.playlist("organ0", 6, order="rank") == [usual[0], *usual[3:]]
    assert shelf.playlist("organ0", 48, order="rank")[-2:] == usual[1:3]
    assert shelf.playlist("organ0", 8, order="rank", rules=False) == usual
    rate(shelf, {t.id: Rating(1) for t in shelf.tracks(exclude_artist=usual[0].artist)})
    assert {track.rating for track in shelf.playlist("organ0", 3)} == {None}
    rate(shelf, {usual[2].id: Rating(2)})
    assert set(usual[1:3]).isdisjoint(shelf.path("organ0", "organ9", 14))


def test_filters_by_history(shelf, music, tmp_path):
    old, new, third = shelf.tracks()[:3]
    rate(shelf, {old.id: Rating(None, 2, time.time() - 400 * 86400)})
    shelf.radio(third, history=True).play(new)
    shelf._store._database.rows("UPDATE tracks SET added = 0 WHERE id != ?", [third.id])
    assert (shelf.tracks(played="1y-"), shelf.tracks(played="2 weeks")) == ([old], [new])
    assert shelf.tracks(exclude_played="never") == [old, new]
    assert shelf.tracks(added="30d") == [third]
    shelf.export([old, new], listed := tmp_path / "a.m3u")
    assert (
        set(shelf.playlist(within=listed)) == set(shelf.playlist(within=[old, new])) == {old, new}
    )
    assert len(shelf.playlist(n=99, exclude_within=[listed, music / "organ"])) == 30
    done = run_segue(
        shelf.folder, "playlist", "--within", "-", input=listed.read_text(), stdin=None
    )
    assert done.stdout.count("#EXTINF") == 2
    listed.write_text("#EXTM3U")
    assert len(shelf.tracks(exclude_within=listed)) == 48
    with pytest.raises(InputError, match="in h, d, w, mo or y"):
        shelf.tracks(added="6m")


def test_a_saved_list_is_a_seed_and_keeps_what_was_piped(shelf, tmp_path):
    listed = shelf.export(shelf.tracks(genre="techno")).decode()
    arguments = "playlist", "--within", "-", "-n", "5", "--save", "Run"
    assert run_segue(shelf.folder, *arguments, input=listed, stdin=None).returncode == 0
    assert {track.genre for track in shelf.refresh_playlist("run")} == {"Techno"}
    assert shelf.tracks_of("playlist:RUN") == list(shelf.saved_playlist("Run"))
    shelf.radio(within="playlist:run", station="Running")
    shelf.rename_playlist("run", "Jog")
    assert shelf.radio(station="Running").next().genre == "Techno"
    shelf.rename_playlist("jog", "Run")
    copied = shelf.playlist(n=2, within="playlist:run", save="Two", copy_to=tmp_path / "stick")
    assert list(shelf.saved_playlist("Two")) == list(copied)
    assert len(list((tmp_path / "stick").glob("*.mp3"))) == 2


def test_a_player_that_writes_an_old_list_back_has_made_no_edit(shelf, tmp_path):
    shelf.export(first := shelf.playlist("organ0", save="Evening"), file := tmp_path / "a.m3u")
    old = file.read_text()
    while len(set(first) - set(fresh := shelf.refresh_playlist("evening"))) < 4:
        pass
    added = next(track for track in shelf.tracks() if track not in {*first, *fresh})
    file.write_text(f"{old}{added.path}\n")
    shelf.detach_playlist("evening", file)
    details = shelf.saved_playlist("evening").details
    assert (details.removed, [edit for edit in details.edits if edit]) == (0, ["added"])
