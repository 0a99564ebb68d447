"""The model for the benchmarks: the one in your own library, from `segue model install`."""

from pathlib import Path

from segue.analysis.musicnn.installation import FILE, is_installed, read_weights
from segue.library import default_folder


def has_model():
    return is_installed(default_folder())


def weights():
    if not has_model():
        raise SystemExit("This needs the model. Run: segue model install")
    return read_weights(default_folder())


def lend_model(folder):
    """Copy the model to a scratch library."""
    (Path(folder) / FILE).write_bytes(weights())
