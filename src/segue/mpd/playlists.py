"""Sending a list to MPD's queue, or storing it as one of MPD's playlists."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from segue.errors import InputError
from segue.mpd.client import (
    NO_SUCH_THING,
    CommandError,
    LostError,
    MpdClient,
    MpdError,
    connect,
    is_sendable,
)
from segue.mpd.songs import SongAddress, Songs, music_folder
from segue.paths import PathLike
from segue.reports import Tell
from segue.store import Store
from segue.store.outputs import Outputs
from segue.track import Track


@contextmanager
def connected(
    store: Store, music_dir: PathLike | None, environment: Mapping[str, str]
) -> Iterator[tuple[MpdClient, Songs]]:
    """Connect to MPD for one job, and yield the client and MPD's names for the tracks."""
    given = Path(music_dir) if music_dir else None
    with closing(connect(environment)) as client:
        try:
            yield client, Songs(store, music_folder(client, store, given))
        except LostError as error:
            raise MpdError(f"Lost MPD: {error}.") from error


def queue_tracks(
    client: MpdClient, songs: Songs, tracks: Sequence[Track], tell: Tell | None
) -> range:
    """Add all the tracks to MPD's queue, or after an error none. Return their positions."""
    # Nothing is added until all is known, lest a song begin that has to be taken out again.
    addresses = _known_addresses(client, songs, tracks, tell, ranges=True)
    first, added = int(client.run("status")["playlistlength"]) + 1, []
    try:
        for _, address in addresses:
            added.append(client.run("addid", address.uri)["id"])
            if address.range:
                client.run("rangeid", added[-1], address.range)
    except CommandError:
        for song_id in added:
            with suppress(CommandError):
                client.run("deleteid", song_id)
        raise
    return range(first, first + len(added))


def store_tracks(
    client: MpdClient,
    songs: Songs,
    tracks: Sequence[Track],
    name: str,
    outputs: Outputs,
    tell: Tell | None,
) -> int:
    """Store tracks as a playlist, in one step and never over the listener's own. Count them."""
    if not name.strip() or "/" in name or not is_sendable(name):
        raise InputError("An MPD playlist needs a name, with no slash and no line break.")
    _is_there_to_replace(client, name, outputs)
    addresses = _known_addresses(client, songs, tracks, tell, ranges=False)
    # The name is the same each time, so that the next run clears what a killed one has left.
    draft = f".segue-{_digest(name, [])[:12]}.partial"
    try:
        if _read(client, draft) is not None:
            client.run("rm", draft)
        for _, address in addresses:
            client.run("playlistadd", draft, address.uri)
        uris = _read(client, draft) or []
        kept = set(uris)
        for track in (track for track, address in addresses if address.uri not in kept):
            _leave_out(track, "MPD cannot keep its name in a stored playlist", tell)
        if not uris:
            raise MpdError("The list holds nothing that MPD can store.")
        clearing = [("rm", name)] if _is_there_to_replace(client, name, outputs) else []
        # Earlier versions stay on record, since another MPD may hold one under the same name.
        output = outputs.at("mpd", name)
        versions = dict.fromkeys([*output.versions, _digest(name, uris)])
        with outputs.writing(output, *versions) as output:
            client.together(("listplaylist", draft), *clearing, ("rename", draft, name))
        outputs.confirm(output, *versions)
    except Exception:
        with suppress(MpdError):
            client.run("rm", draft)
        raise
    return len(uris)


def _known_addresses(
    client: MpdClient, songs: Songs, tracks: Sequence[Track], tell: Tell | None, *, ranges: bool
) -> list[tuple[Track, SongAddress]]:
    """Return the tracks that MPD can play, if need be without `ranges`, and its names for them."""
    found = []
    for track in tracks:
        known = (each for each in songs.addresses(track) if _is_known(client, songs, track, each))
        advice = None
        for address in known:
            if ranges or not address.range or songs.is_in_sheet(address.uri):
                found.append((track, address))
                break
            advice = "A stored playlist cannot hold a part of a file, but the queue can"
        else:
            _leave_out(track, advice or songs.advice(track), tell)
    if not found:
        raise MpdError("The list holds nothing that MPD can play.")
    return found


def _leave_out(track: Track, advice: str, tell: Tell | None) -> None:
    problem = f"MPD cannot play {track.name} ({track.path}). {advice}"
    if not tell:
        raise MpdError(problem)
    tell(f"Left out: {problem}")


def _is_known(client: MpdClient, songs: Songs, track: Track, address: SongAddress) -> bool:
    try:
        listed = client.songs("lsinfo", address.uri)
    except CommandError as error:
        if error.code != NO_SUCH_THING:
            raise
        return False
    # MPD may count a sheet's tracks in another way.
    is_numbered = songs.is_in_sheet(address.uri) and not address.range
    return not is_numbered or any(songs.names(song, track) for song in listed)


def _is_there_to_replace(client: MpdClient, name: str, outputs: Outputs) -> bool:
    """Whether MPD has a playlist of this name. Raise MpdError if it is not as Segue stored it."""
    if (uris := _read(client, name)) is None:
        return False
    # Format 2 kept digests without their names.
    if not any(outputs.at("mpd", it).is_unedited(_digest(name, uris)) for it in (name, None)):
        raise MpdError(
            f'MPD\'s playlist "{name}" was made or changed by someone else, so it stays.'
            " Choose another name, or first remove it with mpc rm."
        )
    return True


def _read(client: MpdClient, name: str) -> list[str] | None:
    try:
        return client.values("listplaylist", name)
    except CommandError as error:
        if error.code != NO_SUCH_THING:
            raise
        return None


def _digest(name: str, uris: list[str]) -> str:
    return hashlib.sha256(json.dumps([name, uris]).encode()).hexdigest()
