"""The weights in a library's folder: installing, reading and removing them."""

import stat
from pathlib import Path
from typing import Literal, NamedTuple

from segue.analysis.musicnn import weights
from segue.errors import ModelError, NoModelError, needs_model, reason
from segue.paths import remove_abandoned, replacing
from segue.reports import OnProgress, ignore

FILE = "musicnn.weights"


class ModelStatus(NamedTuple):
    state: Literal["installed", "absent", "damaged"]
    path: Path
    size: int
    """In bytes."""

    credit: str = weights.CREDIT


def install(folder: Path, source: Path | None = None, progress: OnProgress = ignore) -> ModelStatus:
    """Keep the weights of the authors' wheel, from `source` or else from the package index.

    Intact weights are not downloaded again. A failure leaves the folder as it was.
    """
    from segue.analysis.musicnn.download import download  # Queries need no subprocess.

    if not source and (found := status(folder)).state == "installed":
        return found
    wheel = _read(source) if source else download(progress)
    if not weights.is_genuine(wheel):
        raise ModelError(
            f"{source or 'The download'} is not the authors' {weights.WHEEL}, or is damaged: "
            "its SHA-256 differs. Nothing was installed."
        )
    packed = weights.pack(weights.tensors_in(wheel))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_abandoned(folder)
        with replacing(folder / FILE) as file:
            file.write(packed)
    except OSError as error:
        raise ModelError(f"Cannot keep the model in {folder}: {reason(error)}.") from error
    return status(folder)


def is_installed(folder: Path) -> bool:
    """Whether there are weights, intact or not. None of them is read."""
    return (folder / FILE).exists()


def status(folder: Path) -> ModelStatus:
    path = folder / FILE
    if (packed := _stored(path)) is None:
        return ModelStatus("absent", path, 0)
    return ModelStatus("installed" if weights.is_whole(packed) else "damaged", path, len(packed))


def read_weights(folder: Path) -> bytes:
    """Return what `Method.with_weights` takes."""
    if (packed := _stored(folder / FILE)) is None:
        raise NoModelError
    if not weights.is_whole(packed):
        raise ModelError(needs_model(f"The model in {folder / FILE} is damaged."))
    return packed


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
            raise ModelError(f"{source} is not a file. Give the path of {weights.WHEEL}.")
        with source.open("rb") as file:
            return file.read(weights.WHEEL_BYTES + 1)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {reason(error)}.") from error
