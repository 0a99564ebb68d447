"""The few categories that a map's colours stand for: by genre, by energy and by tempo."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from segue.names import genre_words, has_phrase
from segue.selection.criteria.base import Range
from segue.selection.criteria.sound import Energy, Tempo
from segue.selection.genres import genres_in
from segue.selection.rules import load_rules
from segue.store import Store

MOST_GENRES = 10
"""More colours than this cannot be told apart."""

_MOST_VALUES = 100
"""The most values that one filter is given."""

_ENERGIES = {
    "Very calm": "0-0.19",
    "Calm": "0.2-0.39",
    "Moderate": "0.4-0.59",
    "Lively": "0.6-0.79",
    "Intense": "0.8-",
}
_TEMPOS = {
    "Under 80 bpm": "0-79",
    "80–99": "80-99",
    "100–119": "100-119",
    "120–139": "120-139",
    "140 and up": "140-",
}


class Category(TypedDict):
    name: str
    filters: dict[str, list[str]]
    """Those that keep a radio to this category."""


class Colouring(NamedTuple):
    codes: NDArray[np.uint8]
    """For each track an index into the legend."""

    legend: list[Category]
    """The last category holds all the tracks that the others leave."""


def colourings(store: Store, ids: list[int]) -> dict[str, Colouring]:
    return {
        "genre": _by_genre(store, ids),
        "energy": _by_range(store, ids, Energy, _ENERGIES, "Not known"),
        "tempo": _by_range(store, ids, Tempo, _TEMPOS, "No known tempo"),
    }


def _by_range(
    store: Store, ids: list[int], criterion: type[Range], bands: Mapping[str, str], rest: str
) -> Colouring:
    field, lows = criterion.field, [criterion.parse(band)[0] for band in bands.values()]
    values = store.tracks.numbers(field).items()
    codes = {id: bisect(lows[1:], round(value, criterion.decimals)) for id, value in values}
    legend = [Category(name=name, filters={field: [band]}) for name, band in bands.items()]
    legend.append(Category(name=rest, filters={f"exclude_{field}": list(bands.values())}))
    return Colouring(np.array([codes.get(id, len(bands)) for id in ids], np.uint8), legend)


def _by_genre(store: Store, ids: list[int]) -> Colouring:
    """Colour each track by its first genre, or by that one's family if there are too many."""
    tags = store.genres.tags(most=2**40)
    firsts = {tag: genres[0].lower() for tag in set(tags.values()) if (genres := genres_in(tag))}
    each = [firsts.get(tags.get(track_id, ""), "") for track_id in ids]
    names = {genre: genre for genre, _ in Counter(filter(None, each)).most_common()}
    if len(names) > MOST_GENRES:
        families = load_rules(store).families
        names = {genre: next(iter(families.of(genre)), genre) for genre in names}
    counts = Counter(names[genre] for genre in each if genre)
    codes = {name: code for code, (name, _) in enumerate(counts.most_common(MOST_GENRES))}
    members = defaultdict(list)
    for genre, name in names.items():
        members[name].append(genre)
    legend = [Category(name=name, filters=_genre_filters(members[name], names)) for name in codes]
    named = [genre for genre, name in names.items() if name in codes]
    legend.append(Category(name="Other", filters={"exclude_genre": _broadest(named)}))
    coded = [codes.get(names.get(genre, ""), len(codes)) for genre in each]
    return Colouring(np.array(coded, np.uint8), legend)


def _genre_filters(own: list[str], genres: Iterable[str]) -> dict[str, list[str]]:
    """Return filters for only these genres: folk also matches Folk Rock, of another colour."""
    wanted, keys = _broadest(own), set(map(genre_words, own))
    others = [each for each in genres if genre_words(each) not in keys and _matches(wanted, each)]
    return {"genre": wanted, "exclude_genre": _broadest(others)}


def _broadest(genres: list[str]) -> list[str]:
    """Return the first genres, less those that an earlier one matches too."""
    kept: list[str] = []
    for genre in genres:
        if len(kept) < _MOST_VALUES and not _matches(kept, genre):
            kept.append(genre)
    return kept


def _matches(wanted: list[str], genre: str) -> bool:
    return any(has_phrase(genre_words(genre), genre_words(each)) for each in wanted)
