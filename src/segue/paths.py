"""Paths as people type them."""

import os
from pathlib import Path


def absolute(typed: str | os.PathLike[str]) -> Path:
    """Return a path as the library spells it: in full, with "~" expanded and links unresolved."""
    return Path(os.path.abspath(os.path.expanduser(typed)))
