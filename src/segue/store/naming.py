"""The names that listeners give to stations and playlists. They match in any letter case."""

import unicodedata

from segue.errors import InputError
from segue.text import one_line

LONGEST_NAME = 100


def folded(name: str) -> str:
    return _tidy(name).casefold()


def checked(name: str, kind: str) -> str:
    if not 0 < len(_tidy(name)) <= LONGEST_NAME:
        raise InputError(f"A {kind}'s name must have 1 to {LONGEST_NAME} characters.")
    return _tidy(name)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(one_line(name).split()))
