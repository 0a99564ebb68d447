"""The log: what is shown with and without --verbose, and what never is."""

import logging
import subprocess
import sys
from contextvars import copy_context

import pytest

from segue.errors import on_page
from segue.reports import log_fault, without_repeats
from tests.logs import terminal_log

log = logging.getLogger("segue.example")


def fail(text, secrets=()):
    try:
        raise KeyError(text)
    except KeyError:
        log_fault(log, "It failed.", secrets)


def test_a_fault_is_one_line_and_has_its_traceback_with_verbose():
    with terminal_log(verbose=False) as plain:
        log.info("A detail")
        fail("a key")
    with terminal_log(verbose=True) as verbose:
        fail("a key")
    assert plain.getvalue() == (
        "segue: It failed. This is a fault in Segue (KeyError)."
        " To see where, start it with --verbose.\n"
    )
    assert "in fail\n" in verbose.getvalue()
    assert verbose.getvalue().endswith("KeyError: 'a key'\n")


@pytest.mark.parametrize("verbose", [False, True])
@pytest.mark.parametrize(
    "form",
    [
        *(f"http://nas/rest/ping?u=ann&{name}={{}}&v=1" for name in ("p", "t", "s", "apiKey")),
        *(f"/?{name}={{}}" for name in ("token", "key", "api_key", "password", "jwt")),
        *("http://ann:{}@nas/", "Bearer {}", 'MediaBrowser Token="{}"', "enc:{}", "{0}" * 8),
    ],
)
def test_what_is_shaped_like_a_login_is_hidden(form, verbose):
    text = form.format("0badc0de")
    with terminal_log(verbose=verbose) as shown:
        log.error("Asked %s", text, exc_info=ValueError(text))
    assert "0badc0de" not in shown.getvalue()
    assert shown.getvalue().count("***") == 1 + verbose


@pytest.mark.parametrize(
    "spelling", ["é b\\c", "%C3%A9+b%5Cc", "%C3%A9%20b%5Cc", "é b\\c".encode()]
)
def test_a_known_secret_is_hidden_in_any_spelling(spelling):
    with terminal_log(verbose=True) as shown:
        fail(spelling, ["é b\\c", ""])
    assert shown.getvalue().endswith("'***'\n")


def test_a_warning_is_not_repeated_but_details_are():
    with terminal_log(verbose=True) as shown, without_repeats(log):
        for name in ("one", "two", "one"):
            log.warning("Lost %s", name)
            log.info("Asked")
    assert [shown.getvalue().count(it) for it in ("Lost one", "Lost two", "Asked")] == [1, 1, 3]


def test_a_fault_in_the_pages_request_tells_the_terminal_of_verbose():
    request = copy_context()
    request.run(on_page.set, True)
    with terminal_log(verbose=False) as shown:
        request.run(fail, "a key")
    assert shown.getvalue().endswith("start it with --verbose.\n")


PROGRAM = """
import logging, sys, segue
with segue.Library(sys.argv[1]):
    logging.getLogger("segue.example").warning("Unasked")
    logging.basicConfig(format="mine: %(message)s")
    logging.getLogger("segue.example").warning("Asked")
"""


def test_a_program_sees_the_log_only_through_its_own_set_up(tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("", "mine: Asked\n")
