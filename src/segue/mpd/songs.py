"""From MPD's songs to the library's tracks and back."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from segue.collection.lookup import PathMatcher
from segue.collection.playlist_files.entries import track_in_range
from segue.collection.playlist_files.locations import is_same_part, mpd_path, mpd_track
from segue.collection.recordings.copies import sure_copies
from segue.errors import InputError
from segue.mpd.client import CommandError, Fields, MpdClient, MpdError, is_sendable
from segue.paths import absolute
from segue.store import Store
from segue.track import Track

_SAMPLE = 50
_MOST_SAME_NAMES = 200


class SongAddress(NamedTuple):
    uri: str
    range: str | None = None


def same_length(song: Fields, track: Track) -> bool:
    """Whether the lengths agree roughly, since MPD only estimates that of some files."""
    return abs(float(song.get("duration", "inf")) - track.duration) < 2 + track.duration / 50


class Songs:
    """Maps between tracks and the songs in MPD's music `folder`."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self.folder = store, folder

    def track(self, song: Fields) -> Track | None:
        """Return the library's track for a song of MPD's queue, if it has one."""
        path = self.folder / song["file"]
        image = (in_sheet := mpd_track(path)) and in_sheet[0]
        tracks = self._store.tracks.at(absolute(image or path))
        start, _, end = song.get("range", "0-").partition("-")
        if image:
            return track_in_range(tracks, float(start), float(end) if end else None)
        for track in tracks:
            if track.start is None or (
                abs(track.start - float(start)) < 1 and same_length(song, track)
            ):
                return track
        return None

    def names(self, song: Fields | None, track: Track) -> bool:
        """Whether a song is the track, or a copy of it."""
        found = self.track(song) if song else None
        return found is not None and found.id in {track.id, *self._copy_ids(track)}

    def is_in_sheet(self, uri: str) -> bool:
        """Whether it is a name like album.cue/track0001."""
        return mpd_track(self.folder / uri) is not None

    def out_of_reach(self) -> set[int]:
        """Return the ids of the tracks that have no copy in MPD's folder."""
        store = self._store
        inside = set(store.tracks.ids_within(self.folder))
        outside = set(store.tracks.ids()) - inside
        if len(inside) < len(outside):  # Copies are looked up for the smaller side.
            return outside.difference(*map(self._copy_ids, store.tracks.by_ids(inside)))
        return {t.id for t in store.tracks.by_ids(outside) if not inside & self._copy_ids(t)}

    def addresses(self, track: Track) -> Iterator[SongAddress]:
        """Yield the ways in which MPD may know a track, the best first."""
        for copy in self._files(track):
            # Where the folder is absent too, the music may be mounted on MPD's machine alone.
            if os.path.exists(copy.path) or not os.path.exists(copy.path.parent):
                yield from self._in_file(copy)

    def advice(self, track: Track) -> str:
        """Return the likely reason that MPD would not take a track."""
        if not track.path.is_relative_to(self.folder):
            return f"It is not in {self.folder}"
        if not is_sendable(str(track.path)):
            return "Its name holds a line break"
        if not os.path.exists(track.path):
            return "If it has moved, run: segue add"
        return "If it is new, run: mpc update"

    def _files(self, track: Track) -> Iterator[Track]:
        """Yield its own file first, since the others may have to be decoded to be sure of them."""
        own = [c for c in self._store.tracks.copies(track.id) if c.path == track.path]
        # A list may name a file that was never scanned, or ask for a stretch of its own.
        if not track.id or (own and not any(is_same_part(copy, track) for copy in own)):
            yield track
            return
        yield from own
        yield from (c for c in sure_copies(self._store, track.id) if c.path != track.path)

    def _copy_ids(self, track: Track) -> set[int]:
        return {copy.id for copy in self._store.tracks.copies(track.id)}

    def _in_file(self, track: Track) -> Iterator[SongAddress]:
        """Yield a cue track under its sheet's name, which has its tags, and then as a range."""
        end = f"{track.end:.3f}" if track.end else ""
        span = f"{track.start or 0:.3f}:{end}" if track.start or end else None
        with suppress(InputError):
            path = mpd_path(self._store, track)
            # MPD lists the songs of a sheet at the top of its music folder, but cannot play them.
            is_at_top = Path(os.path.commonpath([path, track.path])) == self.folder
            if path != track.path and not is_at_top and (uri := self._uri(path)):
                # MPD's first song begins with its pregap, which may be a hidden track.
                yield SongAddress(uri, span if track.start and path.name == "track0001" else None)
        if uri := self._uri(track.path):
            yield SongAddress(uri, span)

    def _uri(self, path: Path) -> str | None:
        if not path.is_relative_to(self.folder):
            return None
        return uri if is_sendable(uri := path.relative_to(self.folder).as_posix()) else None


def music_folder(client: MpdClient, store: Store, given: Path | None) -> Path:
    """Return MPD's music folder as the library spells it, which may not be as MPD does."""
    if not (track_ids := store.tracks.ids()):
        raise MpdError("All of the library's music is missing. Connect it, and run: segue add")
    tracks = store.tracks.by_ids(track_ids[:: -(-len(track_ids) // _SAMPLE)])
    songs = [client.run("currentsong"), *_songs_spread(client)]
    songs = [song for song in songs if "duration" in song]
    if not songs:
        raise MpdError("MPD's database holds no music. Check its music_directory; run: mpc update")

    votes = Counter(_by_songs(store, songs) + _by_tracks(client, tracks))
    named = absolute(given) if given else _configured(client)
    for folder in (named, named.resolve()) if named else ():
        # MPD's own word needs no proof, but a listener's may be a slip.
        if folder in votes or (not given and store.tracks.ids_within(folder)):
            return folder
    if votes and not given:
        return votes.most_common(1)[0][0]
    advice = (
        f"MPD's music folder seems to be {votes.most_common(1)[0][0]}, not {named}"
        if votes
        else f"Run: segue add {named}"
        if named
        else "Add MPD's music folder with segue add, and name it with --music-dir"
    )
    raise MpdError(
        f"MPD's paths, such as {songs[0]['file']}, do not match the library's,"
        f" such as {tracks[0].path}. {advice}"
    )


def _configured(client: MpdClient) -> Path | None:
    """Ask MPD, which tells only clients on a Unix socket that have its admin permission."""
    with suppress(CommandError):
        if (folder := client.run("config").get("music_directory")) and os.path.isabs(folder):
            return Path(folder)
    return None


def _songs_spread(client: MpdClient) -> list[Fields]:
    total = int(client.run("stats").get("songs", 0))
    starts = range(0, total, max(1, total // 10))
    return [
        song
        for start in starts
        for song in client.songs("find", "(base '')", "window", f"{start}:{start + _SAMPLE // 10}")
    ]


def _by_songs(store: Store, songs: list[Fields]) -> list[Path]:
    """Look for MPD's songs in the library, which works even if that holds much more."""
    matches = map(PathMatcher(store).match, (song["file"] for song in songs))
    return [
        Path(path.as_posix().removesuffix(song["file"]))
        for song, match in zip(songs, matches, strict=True)
        for path in match.paths[:_MOST_SAME_NAMES]
        if path.as_posix().endswith(f"/{song['file']}")
        and any(_is_file_of(song, track) for track in store.tracks.at(absolute(path)))
    ]


def _by_tracks(client: MpdClient, tracks: list[Track]) -> list[Path]:
    """Look for the library's tracks in MPD, which works even if that holds much more."""
    folders = []
    for track in tracks:
        for folder in track.path.parents:
            with suppress(CommandError):
                songs = client.songs("lsinfo", track.path.relative_to(folder).as_posix())
                if any(_is_file_of(song, track) for song in songs):
                    folders.append(folder)
    return folders


def _is_file_of(song: Fields, track: Track) -> bool:
    """Whether a song of that name is the track's file. A cue track's length cannot tell."""
    return track.start is not None or same_length(song, track)
