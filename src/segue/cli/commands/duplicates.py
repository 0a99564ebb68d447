import typer

from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_lines, progress_bar, table, tell
from segue.text import clock
from segue.track import Track

app = new_app()


@app.command()
def duplicates(
    context: typer.Context, method: MethodOption = None, json: JsonOption = False
) -> None:
    """List the recordings that the library holds more than once, and mark the best copies."""
    with progress_bar("Comparing") as progress:
        groups = open_library(context).duplicates(method, progress=progress)
    if json:
        print_json(
            track.as_dict() | {"recording": number, "best": track is group[0]}
            for number, group in enumerate(groups, 1)
            for track in group
        )
    elif groups:
        lines = iter(table([_row(t, t is group[0]) for group in groups for t in group], "<><>>"))
        print_lines(
            line
            for group in groups
            for line in [max(group, key=lambda t: t.tagged).name, *(next(lines) for _ in group)]
        )
    else:
        tell("No recording is in the library twice.")


def _row(track: Track, is_best: bool) -> list[object]:
    return [
        "  best" * is_best,
        clock(track.duration),
        track.codec or "",
        f"{track.bitrate / 1000:,.0f} kbit/s" if track.bitrate else "",
        f"{track.size / 1e6:,.1f} MB" if track.size else "",
        # Its file holds other tracks too, which someone about to delete it must know.
        track.path if track.start is None else f"{track.path} (part, from {clock(track.start)})",
    ]
