"""What holds for every request: the built-in rules, changes to them in rules.toml, and bans."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.collection.playlist_files.reader import pipes_read_once
from segue.collection.recordings.copies import confirm, ensure_clustered
from segue.errors import InputError
from segue.paths import PathLike
from segue.selection.criteria import CRITERIA, criteria
from segue.selection.criteria.base import Criterion
from segue.selection.genres import Families
from segue.selection.seeds import ids_in_library
from segue.store import Store
from segue.text import read_text
from segue.track import LONGEST_CLIP, Seed, Track

FILE_NAME = "rules.toml"
LARGEST_MEGABYTES = 1
SPACING = 3
WIDEST_SPACING = 20

APART = {
    "spoken": {
        "genre": "audiobook, audiobooks, audio book, hörbuch, hörspiel, podcast, speech, spoken",
        "pattern": "*.m4b",
        "speech": True,
    },
    "christmas": {"genre": "christmas, xmas, holiday, weihnachten, noël, navidad"},
    "long": {"duration": "30:00-"},
    "short": {"duration": f"0-{LONGEST_CLIP - 1}s"},
}
"""Kinds of track that play only when the seed is of that kind, or a filter asks for it."""


class Rules:
    """The built-in rules, with the changes in some settings as rules.toml holds them."""

    def __init__(self, settings: Mapping[str, Any], roots: Collection[Path] = ()) -> None:
        settings = _table(settings, "it", ["spacing", "include", "exclude", "apart", "families"])

        def section(table: object, name: str) -> dict[str, Criterion]:
            return criteria(_table(table, f"[{name}]", CRITERIA), roots)

        self.spacing = check_spacing(settings.get("spacing", SPACING))
        self.included = section(settings.get("include", {}), "include")
        self.excluded = section(settings.get("exclude", {}), "exclude")
        kinds = APART | _table(settings.get("apart", {}), "[apart]")
        self.apart = {name: section(kind, f"apart.{name}") for name, kind in kinds.items()}
        self.built_in = {name for name in APART if kinds[name] is APART[name]}
        self.families = Families(_table(settings.get("families", {}), "[families]"))


def load_rules(store: Store, which: bool | PathLike = True) -> Rules:
    """Return the library's rules, those of another file, or for False, empty ones."""
    if which is False:
        return Rules({"apart": {name: {} for name in APART}})
    path = store.folder / FILE_NAME if which is True else Path(os.path.expanduser(which))
    if which is True and not os.path.lexists(path):
        return Rules({})
    import tomllib

    text = read_text(path, megabytes=LARGEST_MEGABYTES)
    try:
        return Rules(
            tomllib.loads("\n".join(text.replace("\xa0", " ").splitlines())), store.files.roots()
        )
    except tomllib.TOMLDecodeError as error:
        advice = "It must be TOML: text in straight quotes, single ones if it has backslashes"
        raise InputError(f"Cannot read {path}: {error}. {advice}.") from error
    except RecursionError as error:
        raise InputError(f"Cannot read {path}: its brackets are nested too deeply.") from error
    except ValueError as error:
        raise InputError(f"Cannot use {path}. {error}") from error


def check_spacing(spacing: object) -> int:
    """Return a spacing, or raise InputError."""
    if type(spacing) is not int or not 0 <= spacing <= WIDEST_SPACING:
        raise InputError(
            f"The spacing must be a whole number from 0 to {WIDEST_SPACING}, unquoted."
        )
    return spacing


@pipes_read_once()
def set_banned(indexes: IndexCache, seeds: Iterable[Seed], banned: bool) -> list[Track]:
    """Ban or allow the recordings that seeds name, and return the best copy of each."""
    ensure_clustered(indexes)
    store, track_ids = indexes.store, []
    for seed in seeds:
        track_ids += ids_in_library(store, seed)
    confirm(store, track_ids)
    with store.transaction():
        for track_id in track_ids if banned else store.recordings.with_copies(track_ids):
            store.plays.set_banned(track_id, banned)
    return store.tracks.best_copies(track_ids)


def _table(table: object, name: str, known: Collection[str] = ()) -> dict[str, Any]:
    """Return a table with its keys as `known` spells them, whatever their case or number."""
    if not isinstance(table, Mapping):
        raise InputError(f"Make {name} a table: its name on one line, and its settings below.")
    spelled = {key.removesuffix("s"): key for key in known}
    settings = {}
    for written, value in table.items():
        key = written.strip().casefold()
        if known and not (key := spelled.get(key.removesuffix("s"))):
            raise InputError(f'There is no "{written}" in {name}. Choose from: {", ".join(known)}.')
        if key in settings:
            raise InputError(f'"{written}" comes twice in {name}.')
        settings[key] = value
    return settings
