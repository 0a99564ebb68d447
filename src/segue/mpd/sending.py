"""Adding a list to MPD's queue: all of it, or after an error none."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from segue.mpd.client import NO_SUCH_THING, Client, MpdError, RefusedError
from segue.mpd.songs import SongAddress, Songs
from segue.track import Track

Tell = Callable[[str], None] | None


def queue_tracks(client: Client, songs: Songs, tracks: Sequence[Track], tell: Tell) -> range:
    # Nothing is added until all is known, lest a song begin that has to be taken out again.
    addresses = known_addresses(client, songs, tracks, tell, ranges=True)
    first, added = int(client.run("status")["playlistlength"]) + 1, []
    try:
        for _, address in addresses:
            added.append(client.run("addid", address.uri)["id"])
            if address.range:
                client.run("rangeid", added[-1], address.range)
    except RefusedError:
        for song_id in added:
            with suppress(RefusedError):
                client.run("deleteid", song_id)
        raise
    return range(first, first + len(added))


def known_addresses(
    client: Client, songs: Songs, tracks: Sequence[Track], tell: Tell, *, ranges: bool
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
            leave_out(track, advice or songs.advice(track), tell)
    if not found:
        raise MpdError("The list holds nothing that MPD can play.")
    return found


def leave_out(track: Track, advice: str, tell: Tell) -> None:
    problem = f"MPD cannot play {track.name} ({track.path}). {advice}"
    if not tell:
        raise MpdError(problem)
    tell(f"Left out: {problem}")


def _is_known(client: Client, songs: Songs, track: Track, address: SongAddress) -> bool:
    try:
        listed = client.songs("lsinfo", address.uri)
    except RefusedError as error:
        if error.code != NO_SUCH_THING:
            raise
        return False
    # MPD may count a sheet's tracks in another way.
    is_numbered = songs.is_in_sheet(address.uri) and not address.range
    return not is_numbered or any(songs.names(song, track) for song in listed)
