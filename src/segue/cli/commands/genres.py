import typer

from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_table, tell

app = new_app()


@app.command()
def genres(context: typer.Context, method: MethodOption = None, json: JsonOption = False) -> None:
    """Guess a genre for each track that has none. No guess is ever written to a file."""
    guesses = open_library(context).guess_genres(method)
    if json:
        print_json(
            track.as_dict() | {"guess": guess.genre, "confidence": guess.confidence}
            for track, guess in guesses
        )
    elif guesses:
        rows = [(f"{guess.genre}?", f"{guess.confidence:.0%}", t.name) for t, guess in guesses]
        print_table([("guess", "confidence", "track"), *rows], "<>")
    else:
        tell("No track lacks a genre tag, so there is nothing to guess.")
