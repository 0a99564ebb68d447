"""A map of the collection, on which each track lies near those that it sounds like."""

import json
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypedDict
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.names import genre_words, has_phrase
from segue.paths import replacing
from segue.selection.criteria.base import Range
from segue.selection.criteria.sound import Energy, Tempo
from segue.selection.genres import genres_in
from segue.selection.rules import load_rules
from segue.store import Store

# The few kinds of track that a map's colours stand for: by genre, by energy and by tempo.

MOST_GENRES = 10
"""More colours than this cannot be told apart."""

_MOST_VALUES = 100
"""Of one filter."""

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


class Kind(TypedDict):
    name: str
    filters: dict[str, list[str]]
    """Those that keep a radio to this kind."""


class Colouring(NamedTuple):
    codes: NDArray[np.uint8]
    """For each track an index into the legend."""

    legend: list[Kind]
    """The last kind holds all the tracks that the others leave."""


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
    legend = [Kind(name=name, filters={field: [band]}) for name, band in bands.items()]
    legend.append(Kind(name=rest, filters={f"exclude_{field}": list(bands.values())}))
    return Colouring(np.array([codes.get(id, len(bands)) for id in ids], np.uint8), legend)


def _by_genre(store: Store, ids: list[int]) -> Colouring:
    """The commonest genres, or families if there are too many. A track has its first genre."""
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
    legend = [Kind(name=name, filters=_keeping_to(members[name], names)) for name in codes]
    named = [genre for genre, name in names.items() if name in codes]
    legend.append(Kind(name="Other", filters={"exclude_genre": _broadest(named)}))
    coded = [codes.get(names.get(genre, ""), len(codes)) for genre in each]
    return Colouring(np.array(coded, np.uint8), legend)


def _keeping_to(own: list[str], genres: Iterable[str]) -> dict[str, list[str]]:
    """To a filter folk also means Folk Rock, which has another colour."""
    wanted, keys = _broadest(own), set(map(genre_words, own))
    others = [each for each in genres if genre_words(each) not in keys and _means(wanted, each)]
    return {"genre": wanted, "exclude_genre": _broadest(others)}


def _broadest(genres: list[str]) -> list[str]:
    """Return the first genres, less those that an earlier one means too."""
    kept: list[str] = []
    for genre in genres:
        if len(kept) < _MOST_VALUES and not _means(kept, genre):
            kept.append(genre)
    return kept


def _means(wanted: list[str], genre: str) -> bool:
    return any(has_phrase(genre_words(genre), genre_words(each)) for each in wanted)


# Places in the plane for unit vectors, so that near places mean like sounds.

SAMPLE = 10_000
"""The most tracks that t-SNE lays out. The others are placed by their neighbours among them."""

_FEWEST_FOR_TSNE = 5
_NEIGHBOURS = 8
_PRODUCTS_AT_ONCE = 4_000_000
_PRODUCTS_IN_ALL = 1_000_000_000


def lay_out(points: Floats, sample: int = SAMPLE) -> Floats:
    """Return a position for each point. The same points give the same positions."""
    chosen = np.zeros(len(points), bool)
    chosen[np.random.default_rng(0).permutation(len(points))[:sample]] = True
    positions = np.empty((len(points), 2), np.float32)
    positions[chosen] = _embed(points[chosen])
    positions[~chosen] = place(points[~chosen], points[chosen], positions[chosen])
    return positions


def place(points: Floats, anchors: Floats, positions: Floats) -> Floats:
    """Return a position for each point, among those of the anchors that it is most like."""
    rng = np.random.default_rng(0)
    most = max(SAMPLE, _PRODUCTS_IN_ALL // max(len(points), 1))
    if len(anchors) > most:
        kept = rng.permutation(len(anchors))[:most]
        anchors, positions = anchors[kept], positions[kept]
    count, step = min(_NEIGHBOURS, len(anchors)), max(1, _PRODUCTS_AT_ONCE // len(anchors))
    placed = np.empty((len(points), 2), np.float32)
    for start in range(0, len(points), step):
        cosines = points[start : start + step] @ anchors.T
        near = np.argpartition(cosines, -count)[:, -count:]
        placed[start : start + step] = _settle(
            np.take_along_axis(cosines, near, 1), positions[near]
        )
    # Without this, tracks that have one close neighbour would hide behind it.
    return placed + rng.normal(0, 0.15, placed.shape).astype(np.float32)


def _settle(cosines: Floats, around: Floats) -> Floats:
    """Follow t-SNE's pull from the closest neighbour. A plain mean would fall between clusters."""
    gaps = cosines.max(1, keepdims=True) - cosines
    affinities = np.exp(-gaps / (gaps.mean(1, keepdims=True) + 1e-6))
    position: Floats = around[np.arange(len(around)), cosines.argmax(1)]
    for _ in range(5):
        pulls = affinities / (1 + np.square(around - position[:, None]).sum(2) / 16)
        position = (pulls[..., None] * around).sum(1) / pulls.sum(1, keepdims=True)
    return position


def _embed(points: Floats) -> Floats:
    """Barnes-Hut t-SNE (van der Maaten 2014). `place` relies on neighbours lying about 1 apart."""
    if len(points) < _FEWEST_FOR_TSNE:
        angles = 2 * np.pi * np.arange(len(points)) / len(points)
        return 10 * np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    from sklearn.manifold import TSNE

    # Tracks that are all the same would leave t-SNE nothing to start from.
    apart = points + np.random.default_rng(0).normal(0, 1e-4, points.shape)
    tsne = TSNE(
        perplexity=min(20, (len(points) - 1) // 3),
        early_exaggeration=4,
        # This is "auto" (Belkina et al. 2019) without its floor, which scatters a small map.
        learning_rate=len(points) / 16,
        max_iter=750,
        random_state=0,
    )
    return np.array(tsne.fit_transform(apart), np.float32)


# The map as a file in the library's folder. It can always be drawn again.

FILE_NAME = "map.npz"


class Map(NamedTuple):
    ids: NDArray[np.int64]
    positions: Floats
    present: NDArray[np.bool_]
    """Missing tracks keep their places, for when they come back."""

    colourings: dict[str, Colouring]
    """By "genre", "energy" and "tempo"."""

    laid_out: int
    """How many tracks there were when all of them were last laid out."""

    provisional: bool
    """Whether that was in the middle of a scan."""


def read_map(folder: Path) -> Map | None:
    """Return the map, or None if the file is absent or damaged."""
    try:
        with (folder / FILE_NAME).open("rb") as file, np.load(file) as arrays:
            legends = json.loads(arrays["legends"].item())
            return Map(
                arrays["ids"],
                arrays["positions"],
                arrays["present"],
                {name: Colouring(arrays[name], legend) for name, legend in legends.items()},
                arrays["laid_out"].item(),
                arrays["provisional"].item(),
            )
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def write_map(folder: Path, drawn: Map) -> None:
    arrays: dict[str, Any] = drawn._asdict()
    colourings = arrays.pop("colourings").items()
    arrays |= {name: colouring.codes for name, colouring in colourings}
    arrays["legends"] = json.dumps({name: colouring.legend for name, colouring in colourings})
    with replacing(folder / FILE_NAME) as file:
        np.savez(file, **arrays)


# A map of the collection, on which each track lies near those that it sounds like.


def update_map(indexes: IndexCache, *, afresh: bool = False) -> Map:
    """Bring the stored map up to date, placing new tracks without moving the rest.

    All is laid out `afresh` too when new tracks outnumber the old, or to replace a map that
    was drawn in the middle of a scan.
    """
    store = indexes.store
    scanning = store.scan_lock.is_held()
    index, old = indexes.get(), None if afresh else read_map(store.folder)
    known = np.isin(index.ids, old.ids if old else [])
    if (
        old
        and known.any()
        and len(index) <= 2 * old.laid_out
        and (scanning or not old.provisional or len(index) == old.laid_out)
    ):
        positions = np.empty((len(index), 2), np.float32)
        positions[known] = old.positions[np.searchsorted(old.ids, index.ids[known])]
        positions[~known] = place(index.points[~known], index.points[known], positions[known])
        laid_out, provisional = old.laid_out, old.provisional and scanning
    else:
        positions, laid_out, provisional = lay_out(index.points), len(index), scanning
    present = np.ones(len(index), bool)
    present[index.missing] = False
    colours = colourings(store, index.ids.tolist())
    drawn = Map(index.ids, positions, present, colours, laid_out, provisional)
    write_map(store.folder, drawn)
    return drawn
