"""Storing a list as one of MPD's playlists, and never in place of the listener's own."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from segue.errors import InputError
from segue.mpd.client import NO_SUCH_THING, Client, MpdError, RefusedError, is_sendable
from segue.mpd.sending import Tell, known_addresses, leave_out
from segue.mpd.songs import Songs
from segue.track import Track


def check_name(name: str) -> None:
    if not name.strip() or "/" in name or not is_sendable(name):
        raise InputError("An MPD playlist needs a name, with no slash and no line break.")


def store_tracks(
    client: Client, songs: Songs, tracks: Sequence[Track], name: str, ledger: Path, tell: Tell
) -> int:
    """The `ledger` holds a digest of each playlist that was stored, since MPD keeps no author."""
    check_name(name)
    _is_there_to_replace(client, name, ledger)
    addresses = known_addresses(client, songs, tracks, tell, ranges=False)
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
            leave_out(track, "MPD cannot keep its name in a stored playlist", tell)
        if not uris:
            raise MpdError("The list holds nothing that MPD can store.")
        with ledger.open("a") as file:
            print(_digest(name, uris), file=file)
        clearing = [("rm", name)] if _is_there_to_replace(client, name, ledger) else []
        client.together(("listplaylist", draft), *clearing, ("rename", draft, name))
    except Exception:
        with suppress(MpdError):
            client.run("rm", draft)
        raise
    return len(uris)


def _is_there_to_replace(client: Client, name: str, ledger: Path) -> bool:
    """Raise an error if it is there, and is not Segue's."""
    if (uris := _read(client, name)) is None:
        return False
    if not ledger.exists() or _digest(name, uris) not in ledger.read_text("ascii", "replace"):
        raise MpdError(
            f'MPD\'s playlist "{name}" was made or changed by someone else, so it stays.'
            " Choose another name, or first remove it with mpc rm."
        )
    return True


def _read(client: Client, name: str) -> list[str] | None:
    try:
        return client.values("listplaylist", name)
    except RefusedError as error:
        if error.code != NO_SUCH_THING:
            raise
        return None


def _digest(name: str, uris: list[str]) -> str:
    return hashlib.sha256(json.dumps([name, uris]).encode()).hexdigest()
