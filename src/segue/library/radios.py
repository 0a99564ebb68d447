"""The library's radios."""

from segue.library.collection import Collection


class Radios(Collection):
    pass
