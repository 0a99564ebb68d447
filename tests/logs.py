"""Reading Segue's log as the terminal shows it."""

import io
import logging
from contextlib import contextmanager, redirect_stderr

from segue.reports import log_to_terminal


@contextmanager
def terminal_log(*, verbose):
    """Yield a StringIO that gets what `segue`, or `segue --verbose`, would print of its log."""
    logger = logging.getLogger("segue")
    handlers, propagate, level = logger.handlers, logger.propagate, logger.level
    with redirect_stderr(io.StringIO()) as shown:
        log_to_terminal(verbose=verbose)
    try:
        yield shown
    finally:
        logger.handlers, logger.propagate = handlers, propagate
        logger.setLevel(level)
