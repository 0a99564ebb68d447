"""Moved to segue.store.names."""

from segue.store.names import Genres

__all__ = ["Genres"]
