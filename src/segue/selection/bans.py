"""Moved to `rules`."""

from segue.selection.rules import set_banned

__all__ = ["set_banned"]
