"""What every way of making a playlist returns."""

from segue.errors import InputError
from segue.track import Track


class Playlist(list[Track]):
    notice: str | None = None
    """What to tell the listener if it falls short of what was asked for."""


def check_length(n: int, *, least: int, most: int, available: int) -> None:
    if n < least:
        raise InputError(f"The number of tracks must be at least {least}.")
    if min(n, available) > most:
        raise InputError(f"The limit is {most:,} tracks. Ask for fewer.")
