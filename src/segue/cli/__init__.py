"""The command line, and the one place where errors become a message and an exit code."""

import logging
import os
import sys

from segue.errors import SeedError, SegueError, reason
from segue.text import one_line
from segue.track import TrackId


def main() -> None:
    # On work this small, threads in linear algebra gain little, and on a busy machine they stall.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(_run())
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> int:
    import typer

    from segue.cli.app import app

    try:
        return app(prog_name="segue", standalone_mode=False) or 0
    except typer.Abort:
        return 1
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "segue")
        _complain(f"{error.format_message().rstrip('.')}. See: {command} --help")
        return 2
    except SeedError as error:
        _complain(error, *(f"  {TrackId(t.id)}  {t.name}  {t.path}" for t in error.candidates))
    except SegueError as error:
        _complain(error)
    except OSError as error:
        _complain(f"{error.filename or 'Cannot go on'}: {reason(error)}.")
    return 1


def _complain(problem: object, *details: str) -> None:
    """Report the error that is being handled. With --verbose, its traceback comes first."""
    logging.getLogger(__name__).debug("The command ended with an error.", exc_info=True)
    print(*map(one_line, [f"segue: {problem}", *details]), sep="\n", file=sys.stderr)
