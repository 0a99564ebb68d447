from typing import Annotated

import typer

from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_lines, progress_bar, tell
from segue.errors import ServerError

app = new_app()


@app.command()
def sync(
    context: typer.Context,
    url: Annotated[
        str | None, typer.Argument(metavar="[URL]", help="One server, rather than all.")
    ] = None,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="List each song that did not match, and why.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Match a media server's songs to tracks, and bring in its stars, ratings and play counts."""
    library, reports, failures = open_library(context), [], []
    for connection in (url is None and library.connections()) or [library.servers.connection(url)]:
        try:
            with progress_bar("Syncing") as progress:
                reports.append(report := library.sync(connection, progress=progress))
        except ServerError as error:
            failures.append(str(error))
            continue
        if json or unmatched:
            for line in report.lines():
                tell(line)
        else:
            print_lines(report.lines())
        if unmatched and not json:
            print_lines(f"{why:9}  {it}" for why, names in report.unmatched.items() for it in names)
    if json:
        print_json(report.as_dict() for report in reports)
    if failures:
        raise ServerError(" ".join(failures))
