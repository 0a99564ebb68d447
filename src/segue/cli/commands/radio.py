import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from segue.analysis.methods import METHODS
from segue.cli.options import (
    UnlikeOption,
    WeightOption,
    new_app,
    open_library,
    weights_in,
    with_filters,
)
from segue.cli.output import print_lines, tell
from segue.errors import InputError
from segue.radio.strategies import STRATEGIES

app = new_app()


@app.command()
@with_filters
def radio(
    context: typer.Context,
    seeds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SEED]...", help="By default, the song that is playing, or else the filters."
        ),
    ] = None,
    mpd: Annotated[
        bool, typer.Option("--mpd", help="Play in the MPD at $MPD_HOST and $MPD_PORT.")
    ] = False,
    station: Annotated[
        str | None, typer.Option(metavar="NAME", help="Store the radio as NAME, or resume it.")
    ] = None,
    unlike: UnlikeOption = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"What similar means: {', '.join(METHODS)}.")
    ] = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"How to learn: {', '.join(STRATEGIES)}.")
    ] = None,
    weight: WeightOption = None,
    music_dir: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="MPD's music folder, as the library knows it."),
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Never start a stopped MPD: wait until it plays.")
    ] = False,
    *,
    filters: Mapping[str, Any],
) -> None:
    """Play an endless radio in MPD. Listening is a yes, and Next is a no."""
    if not mpd:
        raise InputError("Say where to play: add --mpd, or use the browser with: segue play")
    library = open_library(context)
    for notice in library.check_filters(**filters):
        tell(notice)
    player = library.mpd.radio(
        seeds or [],
        lambda line: print_lines([line]),
        music_dir=music_dir,
        wait=wait,
        unlike=unlike or [],
        station=station,
        method=method,
        strategy=strategy,
        weights=weights_in(weight) or None,
        **filters,
    )

    def stop(number: int, _: object) -> None:
        player.stop()
        signal.signal(number, signal.SIG_DFL)  # A second signal does not wait for the tidying.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    player.run()
