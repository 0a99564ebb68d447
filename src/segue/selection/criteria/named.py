"""Criteria whose values are names, of which someone may type a part, or several in a row."""

from abc import abstractmethod

from segue.errors import InputError
from segue.names import did_you_mean, plain
from segue.selection.criteria.kinds import Criterion
from segue.store import Store

_MOST_OFFERED = 3
_MOST_COMMAS = 4
"""Within one name, as in "Dave Dee, Dozy, Beaky, Mick & Tich"."""


class Named(Criterion):
    metavar = "NAME"

    @staticmethod
    @abstractmethod
    def is_known(store: Store, name: str) -> bool: ...

    @classmethod
    def completed(cls, store: Store, texts: list[str]) -> list[str]:
        parts = (part for text in texts for part in text.split(";"))
        return [cls.whole(store, name) for part in parts for name in cls._names_in(store, part)]

    @classmethod
    def whole(cls, store: Store, text: str) -> str:
        """One that fits nothing stays as it is, to be refused with the names that are near it."""
        if cls.is_known(store, text):
            return text
        fitting = cls.suggestions(store, text, _MOST_OFFERED)
        if len(fitting) > 1:
            kind = cls.__name__.lower()
            raise InputError(f'More than one {kind} fits "{text}".{did_you_mean(fitting)}')
        return fitting[0] if fitting else text

    @classmethod
    def _names_in(cls, store: Store, text: str) -> list[str]:
        """A comma parts two names, unless the library has a name with it."""
        pieces, names = [piece for piece in text.split(",") if piece.strip()], []
        while pieces:
            lengths = range(min(len(pieces), _MOST_COMMAS + 1), 1, -1)
            length = next((n for n in lengths if cls._is_one(store, ",".join(pieces[:n]))), 1)
            names.append(",".join(pieces[:length]).strip())
            del pieces[:length]
        return names

    @classmethod
    def _is_one(cls, store: Store, text: str) -> bool:
        """Whether it begins a name, or is all of one in any order, as "Davis, Miles" is."""
        typed = plain(text)
        return any(
            ("," in name and plain(name).startswith(typed))
            or sorted(plain(name).split()) == sorted(typed.split())
            for name in cls.suggestions(store, text, _MOST_OFFERED)
        )
