"""Errors that a user can act on. Each message is one line that says what to do."""

from collections.abc import Sequence

from segue.track import Track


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
    def __init__(self, message: str = "This needs the model. Run: segue model install") -> None:
        super().__init__(message)  # As an argument, so that a worker can pickle the error.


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
        super().__init__("The library is empty. Add your music with: segue add FOLDER")


class OutOfDateError(NotAnalysedError):
    def __init__(self, method: str) -> None:
        super().__init__(f"The library's analysis is out of date. Run: segue add --method {method}")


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
