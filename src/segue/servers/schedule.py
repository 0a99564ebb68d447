"""What goes up to a server by itself: the daily mixes and the saved playlists."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segue.errors import InputError, RefusedError
from segue.playlists.mixes import REDISCOVERY, Mix
from segue.playlists.saved import SavedPlaylist
from segue.servers.uploading import Uploader
from segue.store.outputs import Upload
from segue.track import Playlist


class Due(NamedTuple):
    name: str
    tracks: Playlist
    upload: Upload


def send_mixes(uploader: Uploader, mixes: Sequence[Mix], *, all_of_them: bool) -> list[str]:
    """Update those that are there, and remove any that there no longer is. Return notices."""
    there = {each.mix: each for each in uploader.uploads() if each.mix is not None}
    due = [
        Due(_title(mix), mix, there.get(mix.number) or Upload(mix=mix.number))
        for mix in mixes
        if all_of_them or mix.number in there
    ]
    notices = list(_send(uploader, due))
    if mixes and not uploader.finder.lacks_much():
        for number in there.keys() - {mix.number for mix in mixes}:
            uploader.remove(there[number])
    return notices


def send_saved(
    uploader: Uploader, playlists: Sequence[SavedPlaylist], *, all_of_them: bool
) -> list[str]:
    """Update those that are there, under the names that they were given. Return notices."""
    there: dict[int | None, list[Upload]] = {}
    for upload in uploader.uploads():
        there.setdefault(upload.playlist_id, []).append(upload)
    due = [
        Due(upload.name or playlist.name, playlist, upload)
        for playlist in playlists
        if playlist
        for upload in there.get(playlist.details.id)
        or [Upload(playlist_id=playlist.details.id)] * all_of_them
    ]
    return list(_send(uploader, due))


def _send(uploader: Uploader, due: Sequence[Due]) -> Iterator[str]:
    """One that is refused does not stop the others."""
    for name, tracks, upload in due:
        try:
            uploader.put(name, tracks, upload, asked=False)
        except (InputError, RefusedError) as error:
            yield str(error) if f'"{name}"' in str(error) else f'"{name}" did not go up. {error}'


def _title(mix: Mix) -> str:
    """The number keeps it in its place in an app's list, and apart from the user's own."""
    return (
        f"Daily Mix: {mix.name}"
        if mix.number == REDISCOVERY
        else f"Daily Mix {mix.number}: {mix.name}"
    )
