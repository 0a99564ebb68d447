"""The `segue` command itself. Each module in `commands` is the subcommand of that name."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from segue.cli import commands
from segue.reports import log_to_terminal

VERBOSE = "--verbose", "-v"
_VERBOSE_HELP = "Log what Segue does, to find a fault."


class _Commands(TyperGroup):
    """Imports only the subcommand that is run, since start-up is most of a query's time."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = typer.main.get_command(import_module(f"{commands.__name__}.{cmd_name}").app)
        command.name = cmd_name
        _add_verbose(command)
        return command


def _add_verbose(command: Any) -> None:
    """Let a command and its subcommands take --verbose, as `segue` itself does."""

    def turn_on(_context: object, _option: object, asked: bool) -> None:
        if asked:
            log_to_terminal(verbose=True)

    command.params.append(
        TyperOption(
            param_decls=list(VERBOSE),
            is_flag=True,
            expose_value=False,
            callback=turn_on,
            help=_VERBOSE_HELP,
        )
    )
    for subcommand in getattr(command, "commands", {}).values():
        _add_verbose(subcommand)


app = typer.Typer(
    cls=_Commands,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("segue", version("segue"))
        raise typer.Exit


@app.callback()
def segue(
    context: typer.Context,
    library: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where the analysis is kept. By default $SEGUE_LIBRARY, or your data folder.",
            readable=False,
        ),
    ] = None,
    verbose: Annotated[bool, typer.Option(*VERBOSE, help=_VERBOSE_HELP)] = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Playlists of songs that sound alike, from your own music files.

    Start with: segue playlist "song.mp3" --music ~/Music > play.m3u
    """
    context.obj = library
    log_to_terminal(verbose=verbose)
