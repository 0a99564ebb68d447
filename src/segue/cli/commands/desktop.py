"""`segue desktop`: the entry in Linux file managers."""

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import tell
from segue.web import desktop as entry

app = new_app()


@app.callback()
def desktop() -> None:
    """Offer "Play similar with Segue" in Linux file managers."""


@app.command()
def install(context: typer.Context) -> None:
    """Add the entry. Your default player stays as it is."""
    entry.install(open_library(context).folder)
    tell(f'Wrote {entry.entry_path()}. Right-click a song, and look under "Open With".')


@app.command()
def uninstall() -> None:
    """Remove the entry."""
    tell(f"Removed {entry.entry_path()}." if entry.uninstall() else "It was not installed.")
