"""The weights in a library's folder: installing, reading and removing them."""

import stat
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from segue.analysis.musicnn import release
from segue.analysis.musicnn.weights import is_whole, pack
from segue.atomic import remove_abandoned, replacing
from segue.errors import ModelError, NoModelError, needs_model, reason

FILE = "musicnn.weights"


class ModelStatus(NamedTuple):
    state: Literal["installed", "absent", "damaged"]
    path: Path
    size: int
    """In bytes."""

    credit: str = release.CREDIT


def install(
    folder: Path,
    source: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ModelStatus:
    """Keep the weights of the authors' wheel, from `source` or else from the package index.

    Sound weights are not downloaded again. A failure leaves the folder as it was.
    """
    if not source and (found := status(folder)).state == "installed":
        return found
    wheel = _read(source) if source else _download(progress)
    if not release.is_genuine(wheel):
        raise ModelError(
            f"{source or 'The download'} is not the authors' {release.WHEEL}, or is damaged: "
            "its SHA-256 differs. Nothing was installed."
        )
    weights = pack(release.tensors_in(wheel))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_abandoned(folder)
        with replacing(folder / FILE) as file:
            file.write(weights)
    except OSError as error:
        raise ModelError(f"Cannot keep the model in {folder}: {reason(error)}.") from error
    return status(folder)


def is_installed(folder: Path) -> bool:
    """Whether there are weights, sound or not. It reads none of them."""
    return (folder / FILE).exists()


def status(folder: Path) -> ModelStatus:
    path = folder / FILE
    if (weights := _stored(path)) is None:
        return ModelStatus("absent", path, 0)
    return ModelStatus("installed" if is_whole(weights) else "damaged", path, len(weights))


def read_weights(folder: Path) -> bytes:
    """Return what `Method.with_weights` takes."""
    if (weights := _stored(folder / FILE)) is None:
        raise NoModelError
    if not is_whole(weights):
        raise ModelError(needs_model(f"The model in {folder / FILE} is damaged."))
    return weights


def remove(folder: Path) -> bool:
    """Return whether there were weights to remove."""
    try:
        (folder / FILE).unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise ModelError(f"Cannot remove {folder / FILE}: {reason(error)}.") from error
    return True


def _stored(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {reason(error)}.") from error


def _read(source: Path) -> bytes:
    try:
        if not stat.S_ISREG(source.stat().st_mode):
            raise ModelError(f"{source} is not a file. Give the path of {release.WHEEL}.")
        with source.open("rb") as file:
            return file.read(release.WHEEL_BYTES + 1)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {reason(error)}.") from error


def _download(progress: Callable[[int, int], None]) -> bytes:
    from segue.analysis.musicnn.download import download

    try:
        return download(progress)
    except OSError as error:
        raise ModelError(f"Cannot download the model: {reason(error)}.") from error
