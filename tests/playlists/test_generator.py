import shutil
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from segue.errors import InputError, SeedError
from tests.music import song, write


def titles(tracks):
    return [track.title for track in tracks]


def styles(tracks):
    return Counter(track.title.rstrip("0123456789") for track in tracks)


def similarities(library, seed):
    return {match.track.id: match.similarity for match in library.similar(seed, 100)}


def steps(library, tracks):
    return [1 - similarities(library, a)[b.id] for a, b in pairwise(tracks)]


def test_rank_is_the_plain_ranking(shelf):
    ranking = [shelf.track("organ3"), *(match.track for match in shelf.similar("organ3", 29))]
    assert shelf.playlist(["organ3"], 30, order="rank") == ranking


def test_flow_takes_smaller_steps_than_the_ranking(shelf):
    for seed in ("organ3", "plucked3", "dance3"):
        flowing = shelf.playlist(seed, 14, spacing=0)
        ranked = shelf.playlist(seed, 14, order="rank")
        assert (flowing[0].title, len(set(flowing)), flowing.notice) == (seed, 14, None)
        assert np.mean(steps(shelf, flowing)) < 0.9 * np.mean(steps(shelf, ranked))


@pytest.mark.parametrize("order", ["flow", "rank"])
def test_artists_are_spaced(shelf, order):
    artists = [track.artist for track in shelf.playlist("dance0", order=order, spacing=3)]
    assert len(artists) == 20
    assert all(len(set(artists[i : i + 4])) == 4 for i in range(17))


def test_spacing_gives_way_where_there_are_too_few_artists(shelf):
    tracks = shelf.playlist("dance0", 8, artist=["dance band 0", "dance band 1"])
    assert [track.artist[-1] for track in tracks] == list("01010101")


def test_unlike_seeds_each_get_their_share(shelf):
    tracks = shelf.playlist(["organ0", "dance0"], 12)
    assert styles(tracks) == {"organ": 6, "dance": 6}
    assert titles(tracks)[0] == "organ0"
    assert "dance0" in titles(tracks)


def test_a_seed_given_twice_plays_once(shelf):
    assert len(set(shelf.playlist(["organ0", "organ0"], 6))) == 6


def test_more_seeds_than_tracks(shelf):
    assert titles(shelf.playlist(["organ0", "organ5", "dance0"], 2)) == ["organ0", "organ5"]


def test_a_folder_an_album_and_a_playlist_are_the_same_seed(shelf, music, tmp_path):
    folder = music / "plucked" / "0"
    shelf.export([shelf.track(path) for path in sorted(folder.iterdir())], tmp_path / "a.m3u")
    tracks = shelf.playlist(folder, 8)
    assert styles(tracks) == {"plucked": 8}
    assert tracks[0].title == "plucked0"
    assert sum(track.path.parent == folder for track in tracks) == 2
    for seed in ("album:greatest pluckeda", "Greatest Pluckeda", tmp_path / "a.m3u"):
        assert shelf.playlist(seed, 8) == tracks


def test_the_whole_collection_as_a_seed(shelf, music):
    assert len(set(shelf.playlist(music, 48))) == 48
    assert min(styles(shelf.playlist(music, 12)).values()) >= 3


def test_seeds_that_name_nothing_or_too_much(shelf, tmp_path):
    for seed, message in [
        ("album:greatest", "12 albums"),
        (tmp_path, "segue add"),
        ("zz", "No file"),
    ]:
        with pytest.raises(SeedError, match=message):
            shelf.playlist(seed)


def test_a_seed_from_outside_comes_first_and_its_copy_not_at_all(shelf, tmp_path):
    seed = write(tmp_path / "outside.mp3", song("dance", 6, seconds=9))
    assert titles(shelf.playlist(seed, 2, order="rank", keep_copies=True)) == [None, "dance6"]
    tracks = shelf.playlist(seed, 48)
    assert (tracks[0].path, len(tracks)) == (seed, 48)
    assert "dance6" not in titles(tracks)


def test_unlike_pushes_away(shelf):
    plain = shelf.playlist("organ0", 22, order="rank")
    [_, (stray, _), *_] = styles(plain).most_common()
    unwanted = next(track for track in plain if track.title.startswith(stray))
    assert stray not in styles(shelf.playlist("organ0", 22, order="rank", unlike=unwanted))


def test_a_track_to_stay_away_from_is_no_seed(shelf, music):
    assert "organ0" not in titles(shelf.playlist(music / "organ" / "0", 8, unlike="organ0"))
    with pytest.raises(InputError, match="both a seed and"):
        shelf.playlist("organ0", unlike="organ0")


def test_the_folder_dot_is_only_this_one(shelf, music, monkeypatch):
    monkeypatch.chdir(music / "dance")
    assert styles(shelf.playlist("dance0", 40, folder=".")) == {"dance": 16}
    assert styles(shelf.playlist("organ0", 40, exclude_folder=".")) == {"organ": 16, "plucked": 16}


def test_a_copy_of_a_banned_track_never_plays(shelf, tmp_path):
    copy = write(tmp_path / "copy.mp3", song("dance", 6, seconds=9))
    shelf.add(copy)
    radio = shelf.radio("dance0")
    shelf.never("dance6")
    for tracks in (shelf.playlist("dance0", 60), shelf.path("dance0", "organ0", 60)):
        assert (len(tracks), copy in [track.path for track in tracks]) == (47, False)
    assert copy not in [track.path for track in radio.choices(60)]
    assert shelf.playlist("dance6", 2)[0].title == "dance6"


def test_one_facet_alone_ranks_by_that_facet(shelf):
    weights = {"Rhythm": 2, "timbre": 0, "texture": 0, "harmony": 0}
    matches = sorted(shelf.similar("dance1", 47), key=lambda match: -match.facets["rhythm"])
    tracks = shelf.playlist("dance1", 10, order="rank", weights=weights)
    assert tracks[1:] == [match.track for match in matches[:9]]
    weighted = shelf.similar("dance1", 9, weights=weights)
    assert [match.track for match in weighted] == tracks[1:]
    assert [m.similarity for m in weighted] == pytest.approx([m.facets["rhythm"] for m in weighted])


def test_minutes(shelf):
    for seeds in (["organ0"], ["organ0", "dance0"]):
        total = sum(track.duration for track in shelf.playlist(seeds, minutes=4))
        assert total == pytest.approx(240, abs=7)
    assert len(shelf.playlist("organ0", 3, minutes=4)) == 3
    assert "Found only 48 tracks" in shelf.playlist("organ0", minutes=60).notice


def test_a_long_track_does_not_end_a_timed_playlist_early(scanned, songs):
    write(songs / "long.flac", np.tile(song("organ", 0), 12))
    scanned.add()
    assert 144 in [track.duration for track in scanned.playlist("organ0", 5, order="rank")]
    assert [track.duration for track in scanned.playlist("organ0", minutes=1)] == [12] * 5


def test_taking_the_whole_library_is_no_shortage(shelf):
    assert shelf.playlist("organ0", 48).notice is None


def test_variety_is_seeded(shelf):
    lists = [titles(shelf.playlist("organ0", 6, variety=1, random_seed=s)) for s in (1, 1, 2, 3)]
    assert lists[0] == lists[1]
    assert len({frozenset(each) for each in lists}) > 1
    assert {each[0] for each in lists} == {"organ0"}


def test_missing_and_banned_tracks_never_play(scanned, songs):
    shutil.rmtree(songs / "organ")
    scanned.add()
    scanned.never("dance1")
    allowed = {track for track in scanned.tracks() if "dance1" not in track.title}
    assert set(scanned.playlist(songs / "organ" / "0.flac")) == allowed
    assert set(scanned.path(songs / "organ" / "0.flac", "dance0")) == allowed


@pytest.mark.parametrize("method", ["moc", "gaertner"])
def test_methods_without_vectors(empty_library, songs, method):
    empty_library.add([songs / "dance", songs / "organ"], method)
    tracks = empty_library.playlist("dance0", 4, method)
    assert [track.genre for track in tracks] == ["dance"] * 4
    path = empty_library.path("dance0", "organ0", 6, method)
    assert (path[0].genre, path[-1].genre, len(set(path))) == ("dance", "organ", 6)
    assert set(empty_library.sort(path, method)) == set(path)
    assert empty_library.duplicates(method) == []


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"minutes": float("nan")},
        {"order": "random"},
        {"variety": 2},
        {"spacing": -1},
        {"weights": {"tempo": 2}},
        {"weights": {"rhythm": -1}},
        {"year": "recent"},
        {"rules": "~no such user.toml"},
    ],
)
def test_bad_options(shelf, options):
    with pytest.raises(InputError):
        shelf.playlist("organ0", **options)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"genre": "rock"}, {"plucked": 16}),
        ({"genre": "ROCK, techno", "year": "1980s"}, {"plucked": 4, "dance": 4}),
        ({"exclude_genre": ["baroque", "folk"], "exclude_year": "1980-"}, {"dance": 4}),
        ({"artist": "The Dance Band 2"}, {"dance": 4}),
        ({"folder": "plucked/1"}, {"plucked": 4}),
        ({"folder": "Plucked\\1"}, {"plucked": 4}),
        ({"exclude_folder": ["ORGAN", "Dance/", "nowhere"]}, {"plucked": 16}),
        ({"exclude_folder": ["organ", "dance"], "duration": "0-7s"}, {"plucked": 3}),
        ({"pattern": "DANCE/*/1?.flac"}, {"dance": 6}),
        ({"stay_in_genre": True}, {"organ": 15}),
    ],
)
@pytest.mark.parametrize("judged_singly", [0, 500])
def test_filters(shelf, filters, expected, judged_singly, monkeypatch):
    monkeypatch.setattr("segue.selection.selector._JUDGED_SINGLY", judged_singly)
    tracks = shelf.playlist("organ15", 40, **filters)
    assert styles(tracks[1:]) == expected
    assert tracks.notice.startswith(f"Found only {len(tracks)} tracks")
    assert any(f"the filter {name.replace('_', '-')}" in tracks.notice for name in filters)
