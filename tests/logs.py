"""Reading Segue's log as the terminal shows it."""

import io
import logging
from contextlib import contextmanager, redirect_stderr

import pytest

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


@pytest.fixture
def plain_log():
    with terminal_log(verbose=False) as shown:
        yield shown


@pytest.fixture
def verbose_log():
    with terminal_log(verbose=True) as shown:
        yield shown
