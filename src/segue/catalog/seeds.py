"""Finding the track that a user means."""

import os
import re
from pathlib import Path

from segue.errors import AudioError, EmptyLibraryError, SeedError, reason
from segue.paths import absolute
from segue.store import Store
from segue.text import words
from segue.track import Seed, Track

_MOST_LISTED = 20
_MOST_CONSIDERED = 1000


def resolve(store: Store, seed: Seed) -> Track:
    """Return the one track that a seed names.

    That is tried as a stored path, a file, `id:N`, the end of a stored path, and last as words.
    """
    if isinstance(seed, Track):
        return seed
    text = os.fspath(seed)
    path = absolute(text)
    tracks = (
        store.tracks.at(path)
        or _outside(store, path)
        or _by_id(store, text)
        or _by_path_ending(store, text)
        or _by_words(store, text)
    )
    if len(tracks) > 1:
        number = f"{len(tracks)}{' or more' * (len(tracks) >= _MOST_CONSIDERED)}"
        raise SeedError(
            f'"{text}" matches {number} tracks. Add a word, or give an id like id:{tracks[0].id}.',
            tracks[:_MOST_LISTED],
        )
    if tracks:
        return tracks[0]
    if not store.tracks.count() + store.tracks.count(missing=True):
        raise EmptyLibraryError
    if os.path.isdir(path):
        raise SeedError(f'"{text}" is a folder. Give one of its files, or words from a title.')
    raise SeedError(f'No file, artist or title matches "{text}". See what there is: segue list')


def _outside(store: Store, path: Path) -> list[Track]:
    """A file that no scan has seen. If its audio is in the library, it is that track."""
    if not os.path.exists(path) or os.path.isdir(path):
        return []
    from segue.audio.files import open_audio
    from segue.audio.identity import identify
    from segue.audio.properties import read_properties

    try:
        with open_audio(path) as decoder:
            identity, tags = identify(decoder), read_properties(decoder).tags
    except (AudioError, OSError) as error:
        raise SeedError(f"Cannot use {path} as a seed: {reason(error)}.") from error
    track_id = store.tracks.find(identity) or 0
    return [Track(id=track_id, path=path, duration=identity.duration, **tags.of_track())]


def _by_id(store: Store, text: str) -> list[Track]:
    match = re.fullmatch(r"id:(\d{1,18})", text.strip(), re.IGNORECASE)
    return store.tracks.by_ids([int(match[1])]) if match else []


def _by_path_ending(store: Store, text: str) -> list[Track]:
    """A file named from inside the music folder, such as "Album/song.mp3"."""
    ending = Path(text)
    if not ending.suffix:
        return []
    wanted = [words(part) for part in ending.parts]

    def ends_so(path: Path) -> bool:
        return [words(part) for part in path.parts[-len(wanted) :]] == wanted

    named = store.tracks.search(ending.name, ["file"], limit=_MOST_CONSIDERED)
    return _present_first(
        [t for t in named if any(map(ends_so, [t.path, *store.places.paths(t.id)]))]
    )


def _by_words(store: Store, text: str) -> list[Track]:
    tracks = _present_first(
        store.tracks.search(text, limit=_MOST_CONSIDERED)
        or store.tracks.search(text, prefixes=True, limit=_MOST_CONSIDERED)
    )
    # Without this, "Artist - Song" could never be told from "Artist - Song (Live)".
    exact = [t for t in tracks if t.artist and sorted(words(t.name)) == sorted(words(text))]
    return exact or tracks


def _present_first(tracks: list[Track]) -> list[Track]:
    return [track for track in tracks if not track.missing] or tracks
