"""Working out which of the library's folders is MPD's music folder."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from segue.library.browsing import Browsing
from segue.mpd.client import Client, Fields, MpdError, RefusedError
from segue.mpd.songs import same_length
from segue.paths import absolute
from segue.track import Track

_SAMPLE = 50
_NAMESAKES = 200


def music_folder(client: Client, library: Browsing, given: Path | None) -> Path:
    """Return MPD's music folder as the library spells it, which may not be as MPD does."""
    if not (track_ids := library.track_ids()):
        raise MpdError("All of the library's music is missing. Connect it, and run: segue add")
    tracks = library.tracks_by_id(track_ids[:: -(-len(track_ids) // _SAMPLE)])
    songs = [client.run("currentsong"), *_songs_spread(client)]
    songs = [song for song in songs if "duration" in song]
    if not songs:
        raise MpdError("MPD's database holds no music. Check its music_directory; run: mpc update")

    votes = Counter(_by_songs(library, songs) + _by_tracks(client, tracks))
    named = absolute(given) if given else _configured(client)
    for folder in (named, named.resolve()) if named else ():
        # MPD's own word needs no proof, but a listener's may be a slip.
        if folder in votes or (not given and library.track_ids(folder)):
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
    with suppress(RefusedError):
        if (folder := client.run("config").get("music_directory")) and os.path.isabs(folder):
            return Path(folder)
    return None


def _songs_spread(client: Client) -> list[Fields]:
    total = int(client.run("stats").get("songs", 0))
    starts = range(0, total, max(1, total // 10))
    return [
        song
        for start in starts
        for song in client.songs("find", "(base '')", "window", f"{start}:{start + _SAMPLE // 10}")
    ]


def _by_songs(library: Browsing, songs: list[Fields]) -> list[Path]:
    """Look for MPD's songs in the library, which works even if that holds much more."""
    matches = library.match_paths(song["file"] for song in songs)
    return [
        Path(path.as_posix().removesuffix(song["file"]))
        for song, match in zip(songs, matches, strict=True)
        for path in match.paths[:_NAMESAKES]
        if path.as_posix().endswith(f"/{song['file']}")
        and any(_is_file_of(song, track) for track in library.tracks_at(path))
    ]


def _by_tracks(client: Client, tracks: list[Track]) -> list[Path]:
    """Look for the library's tracks in MPD, which works even if that holds much more."""
    folders = []
    for track in tracks:
        for folder in track.path.parents:
            with suppress(RefusedError):
                songs = client.songs("lsinfo", track.path.relative_to(folder).as_posix())
                if any(_is_file_of(song, track) for song in songs):
                    folders.append(folder)
    return folders


def _is_file_of(song: Fields, track: Track) -> bool:
    """A cue sheet's track is only part of its file, whose name must then be enough."""
    return track.start is not None or same_length(song, track)
