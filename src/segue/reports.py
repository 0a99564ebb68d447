"""How work reports to whoever asked for it: progress, notices and the log.

Each module logs to `logging.getLogger(__name__)`. A warning is one sentence for the owner, and
what helps only to find a fault is logged as info or debug. No message holds a password or a token.
"""

import logging
from collections.abc import Callable

from segue.text import one_line

OnProgress = Callable[[int, int], None]
"""It is told how much is done, and of how much."""

Tell = Callable[[str], None]
"""It is given each notice as a sentence."""


def ignore(*_: object) -> None:
    """Take progress or a notice that nobody asked for."""


def log_to_terminal(*, verbose: bool) -> None:
    """Print Segue's warnings on standard error, and if `verbose`, all that it logs."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Verbose() if verbose else _Plain())
    logger = logging.getLogger("segue")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.DEBUG if verbose else logging.WARNING)


def is_verbose() -> bool:
    return logging.getLogger("segue").isEnabledFor(logging.DEBUG)


class _Plain(logging.Formatter):
    """One line a message, with no traceback. Nothing in a message can steer the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return f"segue: {one_line(record.getMessage())}"


class _Verbose(logging.Formatter):
    """The time, the level and the module come first, and any traceback follows."""

    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} {record.name}:"
        trace = self.formatException(record.exc_info).splitlines() if record.exc_info else []
        lines = [one_line(record.getMessage()), *(f"  {one_line(line)}" for line in trace)]
        return f"{head} " + "\n".join(lines)
