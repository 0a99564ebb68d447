"""Which files in a folder are Segue's own, and so may be removed."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from segue.errors import InputError
from segue.paths import replacing

NAME = ".segue-copy.json"


class Written(NamedTuple):
    """Known by its content, since FAT's dates shift with the time zone, and taggers keep dates."""

    name: str
    size: int
    sha256: str


def written(file: Path, name: str) -> Written:
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
        return Written(name, opened.tell(), digest)


def own_files(folder: Path) -> tuple[list[Written], list[str]]:
    """Return the files that are as Segue wrote them, and the names of those changed since."""
    listed = _read(folder / NAME)
    names, sizes = {each.name for each in listed}, {each[:2] for each in listed}
    own, changed = [], []
    for file in sorted(folder.iterdir()) if listed else ():
        if (name := unicodedata.normalize("NFC", file.name)) in names:  # macOS decomposes them.
            may_be = file.is_file() and not file.is_symlink()
            may_be = may_be and (name, file.stat().st_size) in sizes
            if may_be and (found := written(file, name)) in listed:
                own.append(found._replace(name=file.name))
            else:
                changed.append(file.name)
    return own, changed


def save_manifest(folder: Path, files: Iterable[Written]) -> None:
    rows = [(unicodedata.normalize("NFC", name), *rest) for name, *rest in files]
    with replacing(folder / NAME) as file:
        file.write(json.dumps(rows).encode())
        flush(file)


def flush(file: BinaryIO) -> None:
    """A stick may be pulled out as soon as the command ends."""
    file.flush()
    os.fsync(file.fileno())


def _read(file: Path) -> set[Written]:
    try:
        return {Written(*row) for row in json.loads(file.read_bytes())}
    except FileNotFoundError:
        return set()
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{file} is damaged, so Segue cannot tell which files it wrote."
            " Delete it and the old copies, or choose another folder."
        ) from error
