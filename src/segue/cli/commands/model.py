from pathlib import Path
from typing import Annotated

import typer

from segue.analysis.methods import MODEL_METHOD
from segue.cli.options import new_app, open_library
from segue.cli.output import print_table, progress_bar, tell

app = new_app()


@app.callback(invoke_without_command=True)
def model(context: typer.Context) -> None:
    """Install the neural network, which gives better matches and hears vocals and words."""
    if not context.invoked_subcommand:
        status(context)


@app.command()
def install(
    context: typer.Context,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Take it from the authors' wheel, offline."),
    ] = None,
) -> None:
    """Fetch the network's weights from your Python package index: 29 MB."""
    library = open_library(context)
    with progress_bar("Downloading, MB") as progress:
        installed = library.install_model(
            source, lambda done, total: progress(done // 10**6, total // 10**6)
        )
    tell(f"Installed {installed.credit}")
    if library.count() and library.default_method() != MODEL_METHOD:
        tell("To let it hear your music, run: segue add")


@app.command()
def status(context: typer.Context) -> None:
    """Show whether it is installed, and how much it has heard."""
    library = open_library(context)
    found, heard = library.model_status(), library.methods()[MODEL_METHOD]
    total = library.count() + library.count(missing=True)
    rows = [
        ("Model", found.credit),
        ("State", "not installed" if found.state == "absent" else f"{found.state}: {found.path}"),
        ("Heard", f"{heard:,} of {total:,} tracks"),
        ("Default method", library.default_method()),
    ]
    print_table(rows, "<")
    if found.state != "installed":
        tell("To install it, run: segue model install")


@app.command()
def remove(context: typer.Context) -> None:
    """Delete the weights. The default method is facets again."""
    tell("Removed the model." if open_library(context).remove_model() else "It is not installed.")
