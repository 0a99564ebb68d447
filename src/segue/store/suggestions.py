"""Moved to segue.store.names."""

from segue.store.names import Suggestions

__all__ = ["Suggestions"]
