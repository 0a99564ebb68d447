"""Telling apart the albums that share a title, where tags are only half there."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from segue.names import album_folder, lead_artist, plain

_EVERY_ARTISTS = re.compile(r"(?:(?:very )?best(?: of)?|(?:greatest )?hits|live|singles|demos?)")


class AlbumTrack(NamedTuple):
    path: Path
    album: str
    album_artist: str | None
    artist: str | None
    musicbrainz_album: str | None
    compilation: bool | None
    disc_number: int | None
    track_number: int | None


def album_keys(title: str, tracks: Sequence[AlbumTrack]) -> dict[AlbumTrack, str]:
    """An album is its id, or else its album artist and title. Tracks take what their folder has."""
    folders = defaultdict(list)
    for track in tracks:
        folders[album_folder(track.path)].append(track)
    return {
        track: f"{title}\0{key}"
        for folder, some in folders.items()
        for track, key in _in_folder(title, folder, some).items()
    }


def _in_folder(title: str, folder: str, tracks: list[AlbumTrack]) -> dict[AlbumTrack, str]:
    is_one = _is_one_album(title, tracks)
    named = {plain(track.album_artist) for track in tracks if track.album_artist}
    performers = {lead_artist(track.artist) for track in tracks}
    is_various = len(performers) > 1 or any(track.compilation for track in tracks)

    def owner(track: AlbumTrack) -> str:
        if track.album_artist:
            return plain(track.album_artist)
        if is_one and len(named) == 1:
            return min(named)
        return folder if is_one and is_various else lead_artist(track.artist) or folder

    ids: dict[str, set[str | None]] = defaultdict(set)
    for track in tracks:
        ids[owner(track)] |= {track.musicbrainz_album} - {None}
    only_id = {name: some.pop() for name, some in ids.items() if len(some) == 1}
    return {t: t.musicbrainz_album or only_id.get(owner(t)) or owner(t) for t in tracks}


def _is_one_album(title: str, tracks: list[AlbumTrack]) -> bool:
    """Two artists who both have a track 1, or a "Greatest Hits", only share the folder."""
    if any(track.compilation for track in tracks):
        return True
    artists_at = defaultdict(set)
    for track in tracks:
        if track.track_number:
            place = track.path.parent, track.album, track.disc_number, track.track_number
            artists_at[place].add(lead_artist(track.artist))
    if not artists_at:
        return not _EVERY_ARTISTS.fullmatch(title)
    return 2 * sum(len(artists) > 1 for artists in artists_at.values()) < len(artists_at)
