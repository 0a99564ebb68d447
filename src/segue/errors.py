"""Errors that a user can act on. Each message is one line that says what to do."""


class SegueError(Exception):
    """The base of every error that Segue raises on purpose."""


class AudioError(SegueError):
    """A file holds nothing that can be analysed. The message is the reason, without the path."""


class InputError(SegueError, ValueError):
    """An option, or a file of labels, rules or seeds, cannot be understood."""


class LibraryError(SegueError):
    """The stored library cannot be read or written."""


class NotAnalysedError(SegueError):
    """The library holds too little for this query."""


class SeedError(SegueError, LookupError):
    """A seed names no track, or several."""
