"""Paths of this computer, as they come in a request."""

import os
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote_to_bytes

from pydantic import Field

from segue.errors import InputError

TypedPath = Annotated[str, Field(min_length=1, max_length=12288)]
"""A whole path, or a file: URI, which can spell any name."""


def whole_path(text: str) -> Path:
    text = text.strip().strip("\"'")  # As file managers copy a path.
    if text.startswith("file://"):
        text = os.fsdecode(unquote_to_bytes(text.removeprefix("file://")))
        text = text.lstrip("/") if os.name == "nt" else text
    if not os.path.isabs(path := os.path.expanduser(text.replace("\0", "\ufffd"))):
        raise InputError("Give the whole path, such as ~/Music.")
    return Path(path)
