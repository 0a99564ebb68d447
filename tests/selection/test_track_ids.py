"""Seeds that are given as tracks or ids, rather than as text."""

from contextvars import copy_context

import pytest

from segue.errors import InputError, SeedError, on_page
from segue.track import TrackId, TrackIds


def ids_of(tracks):
    return sorted(track.id for track in tracks)


def test_ids_reach_a_playlist_without_becoming_text(scanned, monkeypatch):
    monkeypatch.setattr(TrackIds, "__str__", lambda _: pytest.fail("ids became text"))
    within = TrackIds.of([1, 2, 5, 6, *range(100, 100_000)])
    path = scanned.path(TrackId(1), TrackIds((6,)), 4, within=within)
    assert ids_of(path) == [1, 2, 5, 6]
    assert path.request.filters.included == {"within": [within]}
    assert ids_of(m.track for m in scanned.similar(TrackId(1), within=within)) == [2, 5, 6]


def test_every_spelling_of_ids_filters_alike(scanned):
    tracks = scanned.tracks_by_id([2, 7])
    for within in (tracks, TrackIds((2, 7)), [TrackId(2), tracks[1]], "id:2,7", ["id:2", "id:7,"]):
        assert ids_of(scanned.tracks(within=within)) == [2, 7]
        assert len(scanned.tracks(exclude_within=within)) == 10
    assert scanned.tracks(within=TrackIds(())) == scanned.tracks(within="id:0,") == []


def test_a_file_named_like_an_id_does_not_take_a_tracks_place(scanned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "id:2").write_text(f"{scanned.track(TrackId(9)).path}\n")
    playlist = scanned.playlist(n=1, within=scanned.tracks_by_id([2]))
    assert ids_of(playlist) == [2]
    assert playlist.request.stored()["filters"] == {"within": ["id:2"]}


def test_only_a_filter_of_seeds_takes_tracks(scanned):
    with pytest.raises(InputError, match="Give the genre as text"):
        scanned.tracks(genre=scanned.track("dance0"))


def test_a_notice_names_tracks_in_words(scanned):
    first, second = scanned.tracks_by_id([1, 2])
    for within, name in [
        (TrackIds((1, 2)), "2 tracks"),
        (TrackIds.of([1, 2], "your choice"), "your choice"),
        ([first, second], "2 tracks"),
        (second, "Dance Band 1 - Étude dance1"),
        ("id:1,2", "id:1,2"),
    ]:
        notice = scanned.playlist(first, within=within).notice
        assert notice.endswith(f'left out by the filter within "{name}".')


def test_an_error_gives_an_id_only_in_a_terminal(scanned):
    def message(seed, *, in_page):
        on_page.set(in_page)
        with pytest.raises(SeedError) as raised:
            scanned.track(seed)
        return str(raised.value)

    assert "99" in copy_context().run(message, TrackId(99), in_page=False)
    for seed, expected in [
        (TrackId(99), "That track is not in the library. Choose another."),
        (TrackIds((98, 99)), "None of those tracks is in the library."),
        (TrackIds((1, 2, 3)), "That set has 3 tracks. Give one of them."),
    ]:
        assert copy_context().run(message, seed, in_page=True) == expected
