"""Folders that take long to fill, shared by all the processes of a test run."""

import os
import shutil

from filelock import FileLock


def built_once(tmp_path_factory, name, build):
    """Return a folder to read only. The first to ask calls `build(folder)`, and the rest wait."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent
    folder, done = root / name, root / f"{name}.done"
    with FileLock(root / f"{name}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)  # What a failed build left.
            folder.mkdir()
            build(folder)
            done.touch()
    return folder
