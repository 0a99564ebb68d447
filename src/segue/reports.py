"""How work reports to whoever asked for it: progress, notices and the log.

Each module logs to `logging.getLogger(__name__)`. A warning is one sentence for the owner, and
what helps only to find a fault is logged as info or debug. No message holds a password or a token.
"""

import logging
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import quote, quote_plus

from segue.text import one_line

OnProgress = Callable[[int, int], None]
"""A callback that takes how much is done, and of how much."""

Tell = Callable[[str], None]
"""A callback that takes each notice as a sentence."""

_QUIET_SECONDS = 600
_MOST_WARNINGS = 1000

# What comes just before a login in an address, a form or a header, and then the login.
# Segue's own tokens are known by their form alone.
_LOGIN = (
    r"""(?i)([?&'"](?:p|t|s|jwt|key|api_?key|password|token)=|\benc:|\bToken="|\bBearer """
    r"""|://[^/\s:@]*:(?=[^/\s]*@))[^\s&'"]+|[0-9a-f]{64,}"""
)

# Without this, Python would print warnings in a program that has not set up logging.
logging.getLogger("segue").addHandler(logging.NullHandler())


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


def log_fault(log: logging.Logger, consequence: str, secrets: Iterable[str] = ()) -> None:
    """Log the unexpected exception that is being handled, with its traceback.

    An exception's text may quote anything, so the record holds only a copy without the `secrets`.
    """
    message = f"{consequence} This is a fault in Segue ({type(sys.exception()).__name__})."
    if not is_verbose():
        message += " To see where, start it with --verbose."
    record = log.makeRecord(log.name, logging.ERROR, "", 0, message, (), None)
    record.exc_text = _redacted(traceback.format_exc().rstrip(), secrets)
    if log.isEnabledFor(logging.ERROR):
        log.handle(record)


@contextmanager
def without_repeats(log: logging.Logger) -> Iterator[None]:
    """Drop a warning or an error that was logged in the last ten minutes, as in an outage."""
    from cachetools import TTLCache

    recent: TTLCache[object, bool] = TTLCache(_MOST_WARNINGS, _QUIET_SECONDS)
    lock = threading.Lock()

    def is_new(record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        with lock:
            if (key := (record.getMessage(), record.exc_text)) in recent:
                return False
            recent[key] = True
            return True

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


def _redacted(text: str, secrets: Iterable[str] = ()) -> str:
    """Return a text without the secrets, in any spelling, or anything shaped like a login."""
    spellings = set()
    for secret in filter(None, secrets):
        data = secret.encode(errors="replace")
        spellings |= {secret, repr(secret)[1:-1], repr(data)[2:-1], quote(data), quote_plus(data)}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return re.sub(_LOGIN, r"\1***", text)


class _Plain(logging.Formatter):
    """One line a message, with no traceback. Nothing in a message can steer the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return f"segue: {_redacted(one_line(record.getMessage()))}"


class _Verbose(logging.Formatter):
    """The time, the level and the module come first, and any traceback follows."""

    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} {record.name}:"
        trace = self.formatException(record.exc_info) if record.exc_info else record.exc_text or ""
        lines = [
            one_line(record.getMessage()),
            *(f"  {one_line(line)}" for line in trace.splitlines()),
        ]
        return f"{head} " + _redacted("\n".join(lines))
