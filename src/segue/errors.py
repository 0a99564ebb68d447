"""Errors that a user can act on. Each message is one line that says what to do."""

from collections.abc import Sequence
from contextvars import ContextVar

from segue.track import Track

on_page = ContextVar("on_page", default=False)
"""Whether messages will be read in the player's page, which has buttons and no command line."""


def with_hint(problem: str, in_terminal: str, in_page: str = "") -> str:
    """Return a problem and a hint on what to do: a command in a terminal, a button in the page."""
    return f"{problem} {in_page if on_page.get() else in_terminal}".strip()


def needs_scan(problem: str, options: str = "") -> str:
    return with_hint(problem, f"Run: segue add {options}", "Press Rescan under Library.")


def needs_model(problem: str) -> str:
    return with_hint(problem, "Run: segue model install", "Install it under Library.")


def needs_music(problem: str) -> str:
    return with_hint(
        problem, "Add your music with: segue add FOLDER", "Add a folder under Library."
    )


def needs_server(problem: str) -> str:
    return with_hint(problem, "Run: segue connect URL --user NAME", "Connect one under Library.")


class SegueError(Exception):
    """The base of every error that Segue raises on purpose."""


class AudioError(SegueError):
    """A file holds nothing that can be analysed. The message is the reason, without the path."""


class InputError(SegueError, ValueError):
    """An option, or a file of labels, rules or seeds, cannot be understood."""


class EditedError(InputError):
    """Going on would lose changes that were made to a playlist by hand."""


class StaleError(InputError):
    """A playlist has changed or gone since the caller read it."""


class LibraryError(SegueError):
    """The stored library cannot be read or written."""


class ModelError(SegueError):
    """The neural network's weights cannot be installed or read."""


class NoModelError(ModelError):
    def __init__(self, message: str = "") -> None:  # An argument lets a worker pickle the error.
        super().__init__(message or needs_model("This needs the model."))


class ServerError(SegueError):
    """A media server cannot be reached, or did not do what it was asked."""


class RefusedError(ServerError):
    """The server was reached, and said no. `code` is Subsonic's, or else the HTTP status."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class LoginError(ServerError):
    """The server does not take this user's password or token."""


class NotAnalysedError(SegueError):
    """The library holds too little for this query."""


class EmptyLibraryError(NotAnalysedError):
    def __init__(self) -> None:
        super().__init__(needs_music("The library is empty."))


class OutOfDateError(NotAnalysedError):
    def __init__(self, method: str) -> None:
        super().__init__(needs_scan("The library's analysis is out of date.", f"--method {method}"))


class SeedError(SegueError, LookupError):
    """A seed names no track, or several. Then `candidates` holds the first of them."""

    def __init__(self, message: str, candidates: Sequence[Track] = ()) -> None:
        super().__init__(message)
        self.candidates = candidates


def reason(error: Exception) -> str:
    """Return why a file could not be used, to follow its path and a colon."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error).rstrip(".")
