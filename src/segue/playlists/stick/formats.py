"""The formats that a player may be said to play."""

from collections.abc import Iterable

from segue.errors import InputError

FORMATS = {
    "mp3": (".mp3", "mp3"),
    "aac": (".m4a", "aac"),
    "alac": (".m4a", "alac"),
    "flac": (".flac", "flac"),
    "vorbis": (".ogg", "vorbis"),
    "opus": (".opus", "opus"),
    "wav": (".wav", "pcm_s16le"),
    "wma": (".wma", "wmav2"),
}
"""The extension and the codec of each. A player goes by the first, and fails on the second."""

_BY_EXTENSION = {"m4a": "aac", "ogg": "vorbis"}


def formats_named(names: str | Iterable[str]) -> set[str]:
    """MP3 is always among them, since all else is turned into it."""
    text = names if isinstance(names, str) else ",".join(names)
    words = (word.lstrip(".") for word in text.lower().replace(",", " ").split())
    chosen = {_BY_EXTENSION.get(word, word) for word in words}
    if unknown := chosen - FORMATS.keys():
        raise InputError(f'There is no format "{min(unknown)}". Choose from: {", ".join(FORMATS)}.')
    return chosen | {"mp3"}
