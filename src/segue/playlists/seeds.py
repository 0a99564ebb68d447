"""What a playlist may start from: a track, or a folder, an album or a playlist of them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from segue.catalog.seeds import resolve
from segue.errors import InputError, SeedError
from segue.paths import absolute
from segue.selection.criteria import Criteria
from segue.selection.names import album
from segue.store import Store
from segue.store.candidates import ids_within
from segue.text import words
from segue.track import Seed, Track

MOST_ANCHORS = 24
"""How many tracks, evenly spread, stand for a larger set."""

_ALBUM = "album:"
_MOST_CONSIDERED = 2000

T = TypeVar("T")


class Source(NamedTuple):
    """What one seed names."""

    anchors: list[Track]
    members: Sequence[int] = ()
    """The ids of all the tracks of a set. A track that is named by itself has none."""


def source(store: Store, seed: Seed) -> Source:
    if isinstance(seed, Track):
        return Source([seed])
    text = os.fspath(seed)
    path = absolute(text)
    if text.lower().startswith(_ALBUM) and not os.path.exists(path):
        if not (tracks := _album(store, text[len(_ALBUM) :])):
            raise SeedError(f'No album matches "{text[len(_ALBUM) :]}".')
        return _set_of(tracks)
    if path.suffix.lower() in (".m3u", ".m3u8", ".cue") and not os.path.isdir(path):
        return _set_of(_listed(store, path))
    if len(tracks := store.tracks.at(path)) > 1:
        return _set_of(tracks)
    if text.strip() and os.path.isdir(path) and (ids := _folder(store, text)):
        return Source(store.tracks.by_ids(spread(ids, MOST_ANCHORS)), ids)
    try:
        return Source([resolve(store, seed)])
    except SeedError as error:
        if error.candidates or os.path.isfile(path) or not text.strip():
            raise
        if os.path.isdir(path):
            raise SeedError(f"No track of {path} is in the library. Add it with --music.") from None
        if not (tracks := _album(store, text)):
            raise
        return _set_of(tracks)


def without(wanted: Source, avoided: Sequence[Source]) -> Source:
    """Return a seed less the tracks to stay away from, unless it has no others."""
    if wanted in avoided:
        name = wanted.anchors[0].name
        raise InputError(f"{name} cannot be both a seed and a track to stay away from.")
    out = {i for each in avoided for i in each.members or [each.anchors[0].id] if i}
    return wanted._replace(anchors=[a for a in wanted.anchors if a.id not in out] or wanted.anchors)


def spread(items: Sequence[T], most: int) -> list[T]:
    """Return at most so many items, evenly spaced from the first."""
    count = min(most, len(items))
    return [items[i * len(items) // count] for i in range(count)]


def _set_of(tracks: Sequence[Track]) -> Source:
    return Source(spread(tracks, MOST_ANCHORS), [track.id for track in tracks])


def _folder(store: Store, text: str) -> list[int]:
    folder = str(absolute(text))
    spellings = sorted(Criteria({"folder": folder}, store.files.roots()).folders)
    return list(dict.fromkeys(i for f in spellings for i in ids_within(store.database, Path(f))))


def _listed(store: Store, file: Path) -> list[Track]:
    from segue.playlists.files.cues import sheet_tracks
    from segue.playlists.files.reading import read_playlist

    if file.suffix.lower() == ".cue":
        images = dict.fromkeys(image for image, _ in sheet_tracks(file))
        tracks = [track for image in images for track in store.tracks.at(image)]
    else:
        tracks = [entry.track() for entry in read_playlist(store, file) if entry.duration]
    if not tracks:
        raise SeedError(f"{file} names no track that Segue can find. Add its music with --music.")
    return tracks


def _album(store: Store, text: str) -> list[Track]:
    """Return the one album that these words name. They may include its artist."""
    wanted = set(words(text))
    albums: dict[str, list[Track]] = {}
    for track in store.tracks.search(text, ["name", "album"], limit=_MOST_CONSIDERED):
        title = set(words(track.album or ""))
        credits = set(words(f"{track.artist or ''} {track.album_artist or ''}"))
        if (key := album(track)) and wanted & title and wanted <= title | credits:
            albums.setdefault(key, []).append(track)
    exact = [each for each in albums.values() if set(words(each[0].album or "")) <= wanted]
    found = exact or list(albums.values())
    # The discs of one album often lie in folders of their own.
    if len({(each[0].album, each[0].album_artist or each[0].artist) for each in found}) > 1:
        raise SeedError(
            f'"{text}" matches {len(found)} albums. Add a word, or give its folder.',
            [each[0] for each in found[:20]],
        )
    return sorted((t for each in found for t in each), key=lambda t: (t.path, t.start or 0))
