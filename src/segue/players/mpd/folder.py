"""Working out which of the library's folders is MPD's music folder."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath

import mpd
import numpy as np

from segue.paths import absolute
from segue.players.mpd.connection import Client, Fields, MpdError
from segue.players.mpd.songs import is_sendable, same_length
from segue.store import Store
from segue.store.candidates import ids_within
from segue.track import Track

_SAMPLE = 50
_NAMESAKES = 200


def music_folder(client: Client, store: Store, track_ids: list[int], given: Path | None) -> Path:
    """Return MPD's music folder as the library spells it, which may not be as MPD does."""
    spread = np.linspace(0, len(track_ids) - 1, _SAMPLE).astype(int)
    tracks = store.tracks.by_ids({track_ids[place] for place in spread})
    songs = [client.currentsong(), *_songs_spread(client)]
    songs = [song for song in songs if "duration" in song]
    if not songs:
        raise MpdError("MPD's database holds no music. Check its music_directory; run: mpc update")

    votes = Counter(_by_songs(store, songs) + _by_tracks(client, tracks))
    named = absolute(given) if given else _configured(client)
    for folder in (named, named.resolve()) if named else ():
        # MPD's own word needs no proof, but a listener's may be a slip.
        if folder in votes or (not given and ids_within(store.database, folder)):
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


def _configured(client: Client) -> Path | None:
    """MPD tells only clients on a Unix socket, and only those with its admin permission."""
    with suppress(mpd.CommandError):
        if (folder := client.config()) and os.path.isabs(folder):
            return Path(folder)
    return None


def _songs_spread(client: Client) -> list[Fields]:
    total = int(client.stats().get("songs", 0))
    starts = range(0, total, max(1, total // 10))
    return [
        song
        for start in starts
        for song in client.find("(base '')", "window", (start, start + _SAMPLE // 10))
    ]


def _by_songs(store: Store, songs: list[Fields]) -> list[Path]:
    """Look for MPD's songs in the library, which works even if that holds much more."""
    folders = []
    for song in songs:
        parts = PurePosixPath(song["file"]).parts
        for track in store.tracks.search(parts[-1], ["file"], limit=_NAMESAKES):
            for path in store.places.paths(track.id) if _is_file_of(song, track) else ():
                if path.parts[1:][-len(parts) :] == parts:
                    folders.append(path.parents[len(parts) - 1])
    return folders


def _by_tracks(client: Client, tracks: list[Track]) -> list[Path]:
    """Look for the library's tracks in MPD, which works even if that holds much more."""
    folders = []
    for track in tracks:
        for folder in track.path.parents:
            if is_sendable(uri := track.path.relative_to(folder).as_posix()):
                with suppress(mpd.CommandError):
                    if any(_is_file_of(song, track) for song in client.lsinfo(uri)):
                        folders.append(folder)
    return folders


def _is_file_of(song: Fields, track: Track) -> bool:
    """A cue sheet's track is only part of its file, whose name must then be enough."""
    return "file" in song and (track.start is not None or same_length(song, track))
