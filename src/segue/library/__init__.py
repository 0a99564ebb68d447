"""The public face of Segue."""

from segue.library.playlists import Playlists
from segue.library.radios import Radios


class Library(Playlists, Radios):
    """A collection's analysis, stored in one folder. Safe to share between threads."""
