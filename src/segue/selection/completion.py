"""From names as people type them into a field, to the names that the library knows."""

from collections.abc import Mapping
from typing import Any

from segue.errors import InputError
from segue.names import did_you_mean, plain
from segue.selection.criteria import CRITERIA, texts_of
from segue.selection.criteria.kinds import Named
from segue.store import Store

_MOST_OFFERED = 3
_MOST_COMMAS = 4
"""Within one name, as in "Dave Dee, Dozy, Beaky, Mick & Tich"."""


def suggestions(store: Store, filter: str, text: str, limit: int) -> list[str]:
    if not (kind := CRITERIA.get(filter.removeprefix("exclude_"))):
        raise InputError(f'There is no filter "{filter}".')
    return kind.suggestions(store, text.strip(), limit)


def completed(store: Store, filters: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(filters)
    for filter, values in filters.items():
        name = filter.removeprefix("exclude_")
        if (kind := CRITERIA.get(name)) and issubclass(kind, Named):
            parts = (part for text in texts_of(name, values) for part in text.split(";"))
            names = (each for part in parts for each in _names_in(store, kind, part))
            result[filter] = list(dict.fromkeys(_whole(store, kind, name, each) for each in names))
    return result


def _names_in(store: Store, kind: type[Named], text: str) -> list[str]:
    """A comma parts two names, unless the library has a name with it."""
    pieces, names = [piece for piece in text.split(",") if piece.strip()], []
    while pieces:
        lengths = range(min(len(pieces), _MOST_COMMAS + 1), 1, -1)
        length = next((n for n in lengths if _is_one(store, kind, pieces[:n])), 1)
        names.append(",".join(pieces[:length]).strip())
        del pieces[:length]
    return names


def _is_one(store: Store, kind: type[Named], pieces: list[str]) -> bool:
    """Whether they begin a name, or are all of one in any order, as in "Davis, Miles"."""
    typed = plain(text := ",".join(pieces))
    return any(
        ("," in name and plain(name).startswith(typed))
        or sorted(plain(name).split()) == sorted(typed.split())
        for name in kind.suggestions(store, text, _MOST_OFFERED)
    )


def _whole(store: Store, kind: type[Named], filter: str, text: str) -> str:
    """One that fits nothing stays as it is, to be refused with the names that are near it."""
    if kind.is_known(store, text):
        return text
    fitting = kind.suggestions(store, text, _MOST_OFFERED)
    if len(fitting) > 1:
        raise InputError(f'More than one {filter} fits "{text}".{did_you_mean(fitting)}')
    return fitting[0] if fitting else text
