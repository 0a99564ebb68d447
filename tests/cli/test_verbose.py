"""--verbose, before a command or after it."""

import pytest
import typer

from segue.cli.app import app
from tests.programs import run_segue


def commands_under(group):
    for name in group.list_commands(None):
        yield (command := group.get_command(None, name))
        if hasattr(command, "list_commands"):
            yield from commands_under(command)


def test_every_command_takes_it_once():
    commands = list(commands_under(typer.main.get_command(app)))
    assert {"serve", "playlists", "refresh"} <= {command.name for command in commands}
    for command in commands:
        flags = [flag for parameter in command.params for flag in parameter.opts]
        assert (flags.count("--verbose"), flags.count("-v")) == (1, 1), command.name


@pytest.mark.parametrize(
    "arguments",
    [
        "--verbose playlists show x",
        "playlists -v show x",
        "playlists show x --verbose",
        "serve --verbose --server x",
        "connect -v remove",
    ],
)
def test_an_error_shows_its_traceback_and_ends_as_without(tmp_path, arguments):
    words = arguments.split()
    plain = run_segue(tmp_path, *(word for word in words if word not in ("-v", "--verbose")))
    verbose = run_segue(tmp_path, *words)
    [message] = plain.stderr.splitlines()
    assert "Traceback (most recent call last)" in verbose.stderr
    assert verbose.stderr.splitlines()[-1] == message
    assert (verbose.returncode, verbose.stdout) == (plain.returncode, plain.stdout) == (1, "")


def test_connect_alone_still_lists(tmp_path):
    done = run_segue(tmp_path, "connect", "--verbose", "--json")
    assert (done.returncode, done.stdout) == (0, "[]\n")
