"""The one resolver, from what a user gives as a seed to the tracks that it names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from segue.collection.lookup import PathMatcher, spellings, tracks_in_file
from segue.collection.playlist_files.reader import is_list, is_pipe, pipes_read_once, read_playlist
from segue.collection.recordings.copies import confirm
from segue.errors import EmptyLibraryError, InputError, SeedError, with_hint
from segue.names import did_you_mean, near_names, plain, song, without_disc
from segue.paths import PathLike, absolute
from segue.store import Store
from segue.store.albums import Album
from segue.store.tracks import best_first
from segue.text import count, words
from segue.track import Seed, Track, TrackId, TrackIds, parse_ids

MOST_ANCHORS = 24

_MOST_LISTED = 20
_MOST_CONSIDERED = 1000
_MOST_CONFIRMED = 3600
"""Seconds of audio, which take about five to decode."""

T = TypeVar("T")


class SeedTracks(NamedTuple):
    """What one seed names: a track, or a set such as an album."""

    anchors: list[Track]
    """The track, or up to MOST_ANCHORS that are spread evenly over the set and stand for it."""

    members: Sequence[int] = ()
    """The ids of all the tracks of a set. A track that is named by itself has none."""

    copies: Sequence[int] = ()
    """Words name a recording. These are the ids of its other copies."""

    @property
    def ids(self) -> list[int]:
        """The ids of all the named tracks that are in the library."""
        return list(filter(None, self.members or [self.anchors[0].id, *self.copies]))


def resolve(store: Store, seed: Seed, *, guess_albums: bool = True) -> SeedTracks:
    """Return what a seed names, or raise SeedError.

    Text is tried as a playlist or cue sheet, a file, a folder, a prefix such as `album:`, the
    end of a stored path, words from an artist and a title, and last as words from an album. What
    bans or removes tracks leaves that last step out, lest a mistyped song take a whole album.
    """
    if isinstance(seed, Track):
        return SeedTracks([seed])
    if isinstance(seed, TrackId | TrackIds):
        if not (found := _by_ids(store, seed)):
            raise _not_found(seed)
        return found
    text = os.fspath(seed)
    path = absolute(text)
    is_folder = bool(text.strip()) and os.path.isdir(path)
    if found := (
        (_folder(store, path) if is_folder else _file(store, text))
        or _prefixed(store, text)
        or _only(text, _by_path_ending(store, text))
        or _recording(store, text, _by_words(store, text))
        or (_album(store, text) if guess_albums and not is_folder else None)
    ):
        return found
    if not store.tracks.count() + store.tracks.count(missing=True):
        raise EmptyLibraryError
    if is_folder:
        problem = f"No track of {path} is in the library."
        raise SeedError(with_hint(problem, f"Run: segue add {path}", "Add it under Library."))
    problem = f'No file, artist or title matches "{text}".'
    raise SeedError(with_hint(problem, "See what there is: segue list"))


def resolve_track(store: Store, seed: Seed) -> Track:
    """Return the one track that a seed names, or raise SeedError."""
    found = resolve(store, seed)
    if len(found.members) > 1:
        subject = "That set has" if isinstance(seed, TrackIds) else f'"{seed}" matches'
        raise SeedError(
            f"{subject} {len(found.members)} tracks. Give one of them.",
            [track for track in found.anchors if track.id][:_MOST_LISTED],
        )
    return found.anchors[0]


def tracks_of(store: Store, seed: Seed) -> list[Track]:
    """Return all the tracks that a seed names, in order."""
    found = resolve(store, seed)
    is_all = len(found.members) <= len(found.anchors)
    return found.anchors if is_all else store.tracks.by_ids(found.ids)


@pipes_read_once()
def listed_tracks(store: Store, seeds: Sequence[Seed]) -> list[Track]:
    """Return all tracks of some seeds in order, and of a playlist file, every entry."""
    tracks: list[Track] = []
    for seed in seeds:
        if isinstance(seed, str | os.PathLike) and is_list(seed):
            tracks += [entry.track() for entry in read_playlist(store, seed)]
        else:
            tracks += tracks_of(store, seed)
    return tracks


@pipes_read_once()
def resolve_request(
    store: Store, seeds: Sequence[Seed], unlike: Sequence[Seed]
) -> tuple[list[SeedTracks], list[SeedTracks]]:
    """Resolve seeds and unlike seeds. A set among the first loses its tracks that are unlike."""
    avoided = [resolve(store, seed) for seed in unlike]
    out, wanted = {track_id for each in avoided for track_id in each.ids}, []
    for seed in seeds:
        found = _playable(store, resolve(store, seed))
        if any(found == each or (found.ids and found.ids == each.ids) for each in avoided):
            name = found.anchors[0].name
            raise InputError(f"{name} cannot be both a seed and a track to stay away from.")
        kept = [anchor for anchor in found.anchors if anchor.id not in out]
        wanted.append(found._replace(anchors=kept or found.anchors))
    return wanted, avoided


def kind_of_set(seed: Seed) -> Literal["artist", "album"] | None:
    """Return what a seed says that it names."""
    kinds: dict[str, Literal["artist", "album"]] = {"artist": "artist", "album": "album"}
    kind, colon, _ = seed.strip().lower().partition(":") if isinstance(seed, str) else ("", "", "")
    return kinds.get(kind) if colon else None


def seed_name(seed: Seed) -> str:
    """Return what a message calls a seed. Text is shown as it was typed."""
    if isinstance(seed, Track):
        return seed.name if seed.id else str(seed.path)
    if isinstance(seed, TrackIds):
        return seed.name or count(len(seed.ids), "track")
    return "1 track" if isinstance(seed, TrackId) else os.fspath(seed)


def stored_seed(seed: Seed) -> str:
    """Return text for a seed that means the same from any working folder."""
    if isinstance(seed, Track):
        return str(TrackId(seed.id) if seed.id else seed.path)
    if isinstance(seed, TrackId | TrackIds):
        return str(seed)
    path = absolute(seed)
    return str(path) if os.path.exists(path) else os.fspath(seed)


def seed_from_stored(seed: Seed) -> Seed:
    """Return the ids that `stored_seed` wrote as text. Any other seed stays as it is."""
    return (isinstance(seed, str) and parse_ids(seed)) or seed


def unpiped(store: Store, seed: Seed) -> Seed:
    """Return the tracks that a pipe lists. Any other seed stays as it is."""
    is_piped = isinstance(seed, str | os.PathLike) and is_pipe(seed)
    return TrackIds.of(member_ids(store, seed)) if is_piped else seed


def member_ids(store: Store, seed: Seed) -> Sequence[int]:
    """Return the ids of a seed's tracks. Unlike in `resolve`, a list or a set may be empty."""
    if isinstance(seed, TrackIds):
        return seed.ids
    if isinstance(seed, str | os.PathLike):
        if is_list(seed):
            entries = read_playlist(store, seed)
            if entries and not any(entry.id for entry in entries):
                raise _nothing_listed(seed)
            return [entry.id for entry in entries if entry.id]
        if parse_ids(os.fspath(seed)) == TrackIds(()):
            return []
    return resolve(store, seed).ids


def ids_in_library(store: Store, seed: Seed) -> list[int]:
    """Return the ids of the tracks to ban or remove for a seed, or raise SeedError."""
    if not (ids := resolve(store, seed, guess_albums=False).ids):
        raise SeedError(f"{seed_name(seed)} is not in the library.")
    return ids


def set_of_ids(store: Store, track_ids: Iterable[int]) -> SeedTracks | None:
    """Return the set of some tracks that exist, unless there are none."""
    ids = list(dict.fromkeys(track_ids))
    return SeedTracks(store.tracks.by_ids(evenly(ids, MOST_ANCHORS)), ids) if ids else None


def anchors_of(seeds: Sequence[SeedTracks]) -> list[Track]:
    return [anchor for each in seeds for anchor in each.anchors]


def evenly(items: Sequence[T], most: int) -> list[T]:
    """Return at most so many items, evenly spaced from the first."""
    taken = min(most, len(items))
    return [items[i * len(items) // taken] for i in range(taken)]


def _playable(store: Store, found: SeedTracks) -> SeedTracks:
    """Let a copy take the place of each track whose file is gone."""
    anchors = [
        next(iter(store.tracks.best_copies([anchor.id])), anchor) if anchor.missing else anchor
        for anchor in found.anchors
    ]
    return found._replace(anchors=anchors)


def _file(store: Store, name: str) -> SeedTracks | None:
    if (path := absolute(name)).suffix.lower() == ".cue" or is_list(name):
        return _set_of(_listed(store, name))
    tracks = tracks_in_file(store, path)
    return _set_of(tracks) if len(tracks) > 1 else SeedTracks(tracks) if tracks else None


def _listed(store: Store, name: str) -> list[Track]:
    from segue.analysis.audio.cue import read_sheet

    if (file := absolute(name)).suffix.lower() == ".cue":
        tracks = [track for image in read_sheet(file)[0] for track in store.tracks.at(image)]
    else:
        tracks = [entry.track() for entry in read_playlist(store, name) if entry.duration]
    if not tracks:
        raise _nothing_listed(name)
    return tracks


def _folder(store: Store, folder: Path) -> SeedTracks | None:
    spelled = sorted(spellings(str(folder), store.files.roots()))
    return set_of_ids(store, [i for each in spelled for i in store.tracks.ids_within(Path(each))])


def _prefixed(store: Store, text: str) -> SeedTracks | None:
    kind, colon, rest = text.strip().partition(":")
    kind = kind.lower() if colon else ""
    if ids := parse_ids(text):
        return _by_ids(store, ids)
    if kind == "playlist":
        if not (found := set_of_ids(store, store.playlists.track_ids(rest))):
            raise SeedError(f'The playlist "{rest.strip()}" is empty.')
        return found
    if kind == "server":
        from segue.servers.client.songs import playlist_track_ids

        return set_of_ids(store, playlist_track_ids(store, rest.strip()))
    if kind not in ("album", "artist"):
        return None
    if kind == "album":
        found = _album(store, rest)
    else:
        found = set_of_ids(store, store.artists.track_ids(store.artists.keys(rest)))
    if not found:
        near = near_names(plain(rest), store.artists.names()) if kind == "artist" else []
        raise SeedError(f'No {kind} matches "{rest.strip()}".{did_you_mean(near)}')
    return found


def _by_path_ending(store: Store, text: str) -> list[Track]:
    """Find a file that is named from inside the music folder, such as "Album/song.mp3"."""
    for missing in (False, True) if Path(text).suffix else ():
        if (match := PathMatcher(store, typed=True, missing=missing).match(text)).whole:
            files = match.paths[:_MOST_CONSIDERED]
            return store.tracks.by_ids(
                {t.id: None for file in files for t in store.tracks.at(file)}
            )
    return []


def _by_words(store: Store, text: str) -> list[Track]:
    tracks = store.tracks.by_ids(
        store.search.track_ids(text, limit=_MOST_CONSIDERED)
        or store.search.track_ids(text, prefixes=True, limit=_MOST_CONSIDERED)
        or store.search.track_ids(text, ["name", "credits"], limit=_MOST_CONSIDERED)
    )
    tracks = [track for track in tracks if not track.missing] or tracks
    # Without this, "Artist - Song" could never be told from "Artist - Song (Live)".
    exact = [t for t in tracks if t.artist and sorted(words(t.name)) == sorted(words(text))]
    return exact or tracks


def _album(store: Store, text: str) -> SeedTracks | None:
    """Find the one album that these words name. They may include its artist."""
    text = without_disc(text) or text
    wanted = set(words(text))
    albums = [
        album
        for album in store.albums.search(text, limit=_MOST_CONSIDERED)
        if wanted & set(words(album.title))
        and wanted <= set(words(f"{album.title} {album.artist or ''} {album.performers}"))
    ]
    albums = [album for album in albums if set(words(album.title)) <= wanted] or albums
    if len(albums) > 1 and not _are_copies(store, albums):
        firsts = [
            i for album in albums[:_MOST_LISTED] for i in store.albums.track_ids(album.id)[:1]
        ]
        raise SeedError(
            f'"{text}" matches {len(albums)} albums. Add a word, or give its folder.',
            store.tracks.by_ids(firsts),
        )
    return set_of_ids(store, [i for album in albums for i in store.albums.track_ids(album.id)])


def _are_copies(store: Store, albums: Sequence[Album]) -> bool:
    """Whether they are editions of one album: most of each is also on the longest."""
    if len({(plain(album.title), plain(album.artist or "")) for album in albums}) > 1:
        return False
    songs = [
        {plain(track.name) for track in store.tracks.by_ids(store.albums.track_ids(album.id))}
        for album in albums
    ]
    return all(2 * len(each & max(songs, key=len)) > len(each) for each in songs)


def _recording(store: Store, text: str, tracks: list[Track]) -> SeedTracks | None:
    """Return the best copy of the one recording found, even if it lacks the tags that matched."""
    ids = [track.id for track in tracks]
    if tracks and len(store.tracks.best_copies(ids[:2])) == 1:
        confirm(store, ids[:1], seconds=_MOST_CONFIRMED)
    if len(best := store.tracks.best_copies(ids)) != 1:
        return _only(text, best)
    if best[0].id not in ids and song(best[0]) != song(tracks[0]):
        best = best_first(tracks)[:1]
    return SeedTracks(best, copies=sorted({*store.recordings.with_copies(ids)} - {best[0].id}))


def _set_of(tracks: Sequence[Track]) -> SeedTracks:
    return SeedTracks(evenly(tracks, MOST_ANCHORS), [track.id for track in tracks])


def _by_ids(store: Store, seed: TrackId | TrackIds) -> SeedTracks | None:
    if isinstance(seed, TrackIds):
        return set_of_ids(store, store.tracks.durations(seed.ids))
    return SeedTracks(tracks) if (tracks := store.tracks.by_ids([seed.id])) else None


def _only(text: str, tracks: list[Track]) -> SeedTracks | None:
    if len(tracks) > 1:
        number = f"{len(tracks)}{' or more' * (len(tracks) >= _MOST_CONSIDERED)}"
        raise SeedError(
            f'"{text}" matches {number} tracks. Add a word, or give an id like id:{tracks[0].id}.',
            tracks[:_MOST_LISTED],
        )
    return SeedTracks(tracks) if tracks else None


def _not_found(seed: TrackId | TrackIds) -> SeedError:
    """Return the error for ids that name nothing. Only a terminal's user knows tracks by id."""
    if isinstance(seed, TrackIds):
        return SeedError("None of those tracks is in the library.")
    return SeedError(
        with_hint(
            "That track is not in the library.", f"None has the id {seed.id}.", "Choose another."
        )
    )


def _nothing_listed(name: PathLike) -> SeedError:
    return SeedError(f"{name} names no track that Segue can find. Add its music first.")
