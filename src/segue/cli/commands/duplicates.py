import typer

from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_lines, tell
from segue.library import DEFAULT_METHOD
from segue.text import clock

app = new_app()


@app.command()
def duplicates(
    context: typer.Context, method: MethodOption = DEFAULT_METHOD, json: JsonOption = False
) -> None:
    """List the recordings that the library holds more than once."""
    groups = open_library(context).duplicates(method)
    if json:
        print_json(
            track.as_dict() | {"recording": number}
            for number, group in enumerate(groups, 1)
            for track in group
        )
    elif groups:
        print_lines(
            line
            for group in groups
            for line in [group[0].name, *(f"  {clock(t.duration)}  {t.path}" for t in group)]
        )
    else:
        tell("No recording is in the library twice.")
