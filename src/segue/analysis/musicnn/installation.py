"""The weights in a library's folder: fetching, installing, reading and removing them."""

import os
import stat
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from segue.analysis.musicnn import weights
from segue.analysis.musicnn.weights import is_whole, pack
from segue.errors import ModelError, NoModelError, needs_model, reason, with_hint
from segue.paths import remove_abandoned, replacing
from segue.reports import OnProgress, ignore
from segue.text import one_line

# Fetching the wheel with pip, which knows the user's index, proxy, certificates and login.
# Segue depends on pip for this, since uv and pipx install it into environments without one.

# Only a wheel is accepted, since pip would run the code of a source archive.
_PIP = ["-P", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--no-cache-dir"]
_SETTINGS = {
    "PIP_NO_INPUT": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_REQUIRE_VIRTUALENV": "0",
}
_UV_INDEX = ("UV_DEFAULT_INDEX", "UV_INDEX_URL")

_CAUSES = {
    "there is no space left for temporary files": ("No space left", "not enough space"),
    "it was cut short or damaged on its way": ("THE HASHES", "incomplete-download", "is invalid"),
    "the package index's certificate is not trusted": ("CERTIFICATE_VERIFY_FAILED",),
    "the package index cannot be reached": ("connection broken", "connection error", "timed out"),
    "the package index does not answer, or does not offer it": ("No matching distribution",),
}
"""What to say, and the words of pip's that call for it. The first that fits is used."""


def download(progress: Callable[[int, int], None]) -> bytes:
    """Return whatever the index gives for the release. Progress is in bytes."""
    with TemporaryDirectory(prefix="segue-") as name:
        scratch = Path(name)
        log = scratch / "log"
        if _run_pip(scratch, log, progress):
            raise _failure(_cause(log.read_text("utf-8", "replace")))
        progress(weights.WHEEL_BYTES, weights.WHEEL_BYTES)
        return b"".join(wheel.read_bytes() for wheel in scratch.glob("*.whl"))


def _run_pip(scratch: Path, log: Path, progress: Callable[[int, int], None]) -> int:
    command = [sys.executable, *_PIP, "--dest", os.fspath(scratch), weights.REQUIREMENT]
    index = next(({"PIP_INDEX_URL": url} for name in _UV_INDEX if (url := os.getenv(name))), {})
    # With its temporary files in ours, they can be measured, and go even if pip is killed.
    environment = {**index, **os.environ, **_SETTINGS, "TMPDIR": os.fspath(scratch)}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
        ) as pip,
    ):
        try:
            while pip.poll() is None:
                if (done := _downloaded(scratch)) > weights.WHEEL_BYTES:
                    raise _failure("the package index sent a larger file than the authors' own")
                progress(done, weights.WHEEL_BYTES)
                with suppress(subprocess.TimeoutExpired):
                    pip.wait(0.1)
        finally:
            pip.kill()
            pip.wait()
    return pip.returncode


def _downloaded(scratch: Path) -> int:
    with suppress(FileNotFoundError):  # pip has just removed a folder.
        return max((wheel.stat().st_size for wheel in scratch.rglob("*.whl")), default=0)
    return weights.WHEEL_BYTES


def _cause(log: str) -> str:
    for cause, signs in _CAUSES.items():
        if any(sign in log for sign in signs):
            return cause
    last = log.strip().rpartition("\n")[2]
    return f'pip says "{one_line(last)}"' if last else "pip stopped without a reason"


def _failure(cause: str) -> ModelError:
    other_way = f"Try again, or get {weights.WHEEL} in another way"
    return ModelError(
        with_hint(
            f"Cannot download the model: {cause}.",
            f"{other_way} and run: segue model install --from FILE",
            f"{other_way} and choose Install from a file.",
        )
    )


# The weights in a library's folder: installing, reading and removing them.

FILE = "musicnn.weights"


class ModelStatus(NamedTuple):
    state: Literal["installed", "absent", "damaged"]
    path: Path
    size: int
    """In bytes."""

    credit: str = weights.CREDIT


def install(
    folder: Path,
    source: Path | None = None,
    progress: OnProgress = ignore,
) -> ModelStatus:
    """Keep the weights of the authors' wheel, from `source` or else from the package index.

    Sound weights are not downloaded again. A failure leaves the folder as it was.
    """
    if not source and (found := status(folder)).state == "installed":
        return found
    wheel = _read(source) if source else _download(progress)
    if not weights.is_genuine(wheel):
        raise ModelError(
            f"{source or 'The download'} is not the authors' {weights.WHEEL}, or is damaged: "
            "its SHA-256 differs. Nothing was installed."
        )
    packed = pack(weights.tensors_in(wheel))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_abandoned(folder)
        with replacing(folder / FILE) as file:
            file.write(packed)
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
            raise ModelError(f"{source} is not a file. Give the path of {weights.WHEEL}.")
        with source.open("rb") as file:
            return file.read(weights.WHEEL_BYTES + 1)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {reason(error)}.") from error


def _download(progress: Callable[[int, int], None]) -> bytes:
    try:
        return download(progress)
    except OSError as error:
        raise ModelError(f"Cannot download the model: {reason(error)}.") from error
