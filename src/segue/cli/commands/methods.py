import typer

from segue.analysis.methods import method_named
from segue.cli.options import new_app, open_library
from segue.cli.output import print_table

app = new_app()


@app.command()
def methods(context: typer.Context) -> None:
    """List the meanings of similar, and how many tracks each has analysed."""
    counts = open_library(context).methods()
    rows = [(name, tracks, method_named(name).about) for name, tracks in counts.items()]
    print_table([("method", "tracks", "about"), *rows], "<>")
