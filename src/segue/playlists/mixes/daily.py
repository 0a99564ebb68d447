"""A day's mixes: their tracks and their names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import Rows
from segue.errors import InputError, LibraryError
from segue.names import credited, is_numbering, lead_artist, plain
from segue.playlists.mixes import MOST_MIXES, REDISCOVERY, Mix
from segue.playlists.mixes.clusters import (
    DUE,
    MixPool,
    centres,
    current_kinds,
    draws,
    turns,
    usual_number,
)
from segue.playlists.order import flow
from segue.selection.genres import genres_in
from segue.selection.selector import separation_keys
from segue.selection.works import in_order
from segue.store.mixes import StoredMix
from segue.text import one_line
from segue.track import Track
from segue.vocabulary import GENRES, WORDS

# One day's tracks for a mix: some that are liked, some never heard, and others of the kind.

LENGTH, SHORTEST = 20, 8
LIKED_SHARE, UNHEARD_SHARE = 0.5, 0.25
LONG_UNPLAYED = timedelta(days=60)

_CORE, _REACH = 0.4, 0.8
"""The shares of a cluster, from its centre, that tracks come from, and that liked ones do."""

_PULL = 0.5
"""How far liked tracks draw a mix toward them, where its own centre counts 1."""

_DOUBT = 3
"""With so much liking in all, they have half of that pull."""

_SAMPLE = 200


class MixCandidates(NamedTuple):
    """The rows that one mix draws on."""

    core: Rows
    reach: Rows
    """The core, and those further out that need a reason to be chosen."""

    length: int

    @classmethod
    def of(cls, pool: MixPool, members: Rows, centre: Floats) -> Self:
        """`members` are the rows that are nearer to this centre than to any other."""
        points, liked = pool.index.points, members[pool.liking[members] > 0]
        weights = pool.liking[liked]
        aim = centre + _PULL * (weights @ points[liked]) / (weights.sum() + _DOUBT)
        ranked = members[np.argsort(-(points @ aim)[members], kind="stable")]
        # Only a third is due on any day, so a small kind makes a shorter mix and not a stale one.
        nearest = np.fromiter(islice(pool.allowed(ranked), round(LENGTH / DUE)), np.intp)
        core, reach = (np.union1d(nearest, ranked[: int(s * len(ranked))]) for s in (_CORE, _REACH))
        return cls(core, reach, max(SHORTEST, round(DUE * len(nearest))))

    def liked(self, pool: MixPool) -> Rows:
        return self.reach[pool.liking[self.reach] > 0]

    def sample(self, pool: MixPool) -> list[Track]:
        """Return a fair draw of the core, and of the liked, that is much the same every day."""
        ids = pool.index.ids
        drawn = (rows[np.argsort(draws(ids[rows]))] for rows in (self.core, self.liked(pool)))
        return [c.track for rows in drawn for c in islice(pool.selector.candidates(rows), _SAMPLE)]


def tracks_of_kind(
    pool: MixPool, candidates: MixCandidates, artists: Sequence[str], day: date
) -> list[Track]:
    """The `artists` are those in its name, who get a place if they have a track that is due."""
    (core, reach, length), named = candidates, pool.store.artists
    # Liked tracks may come twice as often. Their share still leaves half of the mix new each day.
    liked = _queue(pool, candidates.liked(pool), day, 2 * DUE)
    chosen = _take(pool, liked, int(LIKED_SHARE * length))
    unheard = _queue(pool, core[np.isnan(pool.last_played[core])], day, DUE)
    chosen += _take(pool, unheard, round(UNHEARD_SHARE * length))
    for artist in artists[: length - len(chosen)]:
        own = np.intersect1d(reach, pool.index.rows(named.track_ids(named.keys(artist))))
        chosen += _take(pool, _queue(pool, own, day, DUE), 1)
    chosen += _take(pool, _queue(pool, core, day), length - len(chosen))
    return _flowing(pool, chosen)


def rediscovered(pool: MixPool, day: date) -> list[Track]:
    """Return liked tracks that have not played for long."""
    long_ago = (day - date(1970, 1, 1) - LONG_UNPLAYED).total_seconds()
    rows = pool.rows[(pool.liking[pool.rows] > 0) & (pool.last_played[pool.rows] < long_ago)]
    return _flowing(pool, _take(pool, _queue(pool, rows, day), LENGTH))


def _queue(pool: MixPool, rows: Rows, day: date, limit: float = 1) -> Rows:
    """Return the rows whose turn is below a limit. Of those that are due, the better liked lead."""
    turn, liking = turns(pool.index.ids[rows], day), pool.liking[rows]
    order = np.argsort(np.where(turn < DUE, turn * 4.0**-liking, 1 + turn), kind="stable")
    return rows[order[turn[order] < limit]]


def _take(pool: MixPool, queue: Rows, n: int) -> list[Track]:
    """Keeping artists apart may reach a little further down the queue."""
    selector, taken = pool.selector, list[Track]()
    rows = list(islice(pool.allowed(queue), n + n // 2))
    while len(taken) < n and (track := next(selector.choices(rows), None)):
        selector.note(track)
        taken.append(track)
    return taken


def _flowing(pool: MixPool, tracks: list[Track]) -> list[Track]:
    if not tracks:
        return tracks
    index, keys = pool.index, list(map(separation_keys, tracks))
    points = index.points[index.rows([track.id for track in tracks])]
    route = flow(index, points, keys, pool.selector.separation.gap)
    return in_order([tracks[place] for place in route])


# A name that the owner would recognise, from tags, folders or what can be heard.

_MOST_ARTISTS = 3
_LONGEST_PART = 40
_QUALITIES = {word for word in WORDS.keys() - GENRES if "vocals" not in word}
_ENERGIES = (
    (0.15, "quiet"),
    (0.3, "calm"),
    (0.5, "easy"),
    (0.7, "lively"),
    (0.85, "driving"),
    (1, "intense"),
)


class MixName(NamedTuple):
    """Such as "Chill Jazz: Bill Evans, Chet Baker", or with no tags, "Calm, 70-90 bpm"."""

    text: str
    artists: list[str]


def name_of(
    seeds: Sequence[Track], sample: Sequence[Track], earlier: str, roots: Collection[Path]
) -> MixName:
    """The seeds say how it sounds, and the sample who plays it. What still fits stays as it was."""
    artists = _commonest(sample, _artists, 0, earlier)[:_MOST_ARTISTS]
    who = artists or _commonest(sample, partial(_folders, roots), 0.15, earlier)[:_MOST_ARTISTS]
    parts = _sound(seeds, earlier) or _pace(seeds), ", ".join(who)
    return MixName(": ".join(filter(None, parts)), artists)


def distinct(name: str, number: int, taken: Iterable[str]) -> str:
    if name.casefold() in map(str.casefold, taken):
        return f"{name} ({number})"
    return name or f"Mix {number}"


def _sound(tracks: Sequence[Track], earlier: str) -> str:
    tagged = _commonest(tracks, lambda track: genres_in(track.genre), 0.25, earlier)
    genres = tagged or _commonest(tracks, partial(_words, GENRES), 0.25, earlier)
    qualities = _commonest(tracks, partial(_words, _QUALITIES), 0.5, earlier)
    return " ".join(filter(None, [*qualities[:1], " & ".join(genres[:2])]))


def _commonest(
    tracks: Sequence[Track], values: Callable[[Track], Iterable[str]], share: float, earlier: str
) -> list[str]:
    """Return the values that a share of the tracks has, in their commonest spellings.

    Those in the earlier name come first, and need only half the share.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value in chain.from_iterable(map(values, tracks)):
        spellings[plain(value)][one_line(value).strip()[:_LONGEST_PART]] += 1
    ranked = []
    for counts in spellings.values():
        text = counts.most_common(1)[0][0]
        place = earlier.find(text)
        if counts.total() >= share * len(tracks) / (1 if place < 0 else 2):
            ranked.append((len(earlier) if place < 0 else place, -counts.total(), text))
    return [text for *_, text in sorted(ranked)]


def _artists(track: Track) -> list[str]:
    return (track.artists or credited(track.artist))[:1] if lead_artist(track.artist) else []


def _words(among: Collection[str], track: Track) -> list[str]:
    return [word.title() for word in track.words if word in among]


def _folders(roots: Collection[Path], track: Track) -> list[str]:
    """The first folder within one that was added is mostly named for an artist or a genre."""
    root = next((folder for folder in track.path.parents if folder in roots), track.path.parent)
    folders = track.path.parent.relative_to(root).parts
    return [name for name in folders if not is_numbering(name.lower())][:1]


def _pace(tracks: Sequence[Track]) -> str:
    energies = [track.energy for track in tracks if track.energy is not None]
    tempos = [track.tempo for track in tracks if track.tempo]
    parts = []
    if energies:
        parts.append(next(word for most, word in _ENERGIES if np.median(energies) <= most))
    if 2 * len(tempos) > len(tracks):
        quartiles = np.percentile(tempos, [25, 75]).round(-1)
        parts.append("-".join(dict.fromkeys(f"{tempo:.0f}" for tempo in quartiles)) + " bpm")
    return ", ".join(parts).capitalize()


# A day's mixes. They are stored once made, so that listening does not change them that day.


def mixes_of(indexes: IndexCache, n: int | None, day: date) -> list[Mix]:
    if n is not None and not 1 <= n <= MOST_MIXES:
        raise InputError(f"The number of mixes must be from 1 to {MOST_MIXES}.")
    store, pool = indexes.store, MixPool(indexes.store, indexes.get())
    n = n or usual_number(store.tracks.count())
    stored = (_playable(pool, number, mix) for number, mix in store.mixes.of_day(day).items())
    mixes = {mix.number: mix for mix in stored if mix}
    new = [] if mixes.keys() >= {*range(1, n + 1)} else _made(pool, n, day, mixes)
    if REDISCOVERY not in mixes and (tracks := rediscovered(pool.afresh(), day)):
        new.append(Mix(tracks, REDISCOVERY, "Rediscovery"))
    if new:
        with suppress(LibraryError):  # A library that cannot be written still answers.
            store.mixes.save(day, {m.number: StoredMix(m.name, [t.id for t in m]) for m in new})
            saved = store.mixes.of_day(day)
            for mix in new:
                mix.id = saved[mix.number].id
    mixes |= {mix.number: mix for mix in new}
    kinds = sorted(mixes.keys() - {REDISCOVERY})[:n]
    return [mixes[number] for number in [*kinds, REDISCOVERY] if number in mixes]


def _playable(pool: MixPool, number: int, mix: StoredMix) -> Mix:
    tracks = map(pool.selector.best_copy, pool.store.tracks.best_copies(mix.track_ids))
    return Mix(filter(None, tracks), number, mix.name, mix.id)


def _made(pool: MixPool, n: int, day: date, made: dict[int, Mix]) -> list[Mix]:
    """Return those of the first `n` mixes that the day still lacks."""
    store, index = pool.store, pool.index
    if not (kinds := current_kinds(pool, max(n, usual_number(store.tracks.count())))):
        return []
    found, earlier, roots = centres(index, kinds), store.mixes.names(), store.files.roots()
    nearest = np.argmax(index.points @ found.T, axis=1)[pool.rows]
    for track in (track for number in made.keys() - {REDISCOVERY} for track in made[number]):
        pool.selector.exclude(track)
    mixes: list[Mix] = []
    for label, number in enumerate(list(kinds)[:n]):
        if number in made:
            continue
        candidates = MixCandidates.of(pool, pool.rows[nearest == label], found[label])
        seeds = store.tracks.best_copies(kinds[number])
        name = name_of(seeds, candidates.sample(pool), earlier.get(number, ""), roots)
        if tracks := tracks_of_kind(pool, candidates, name.artists, day):
            taken = [mix.name for mix in (*made.values(), *mixes)]
            mixes.append(Mix(tracks, number, distinct(name.text, number, taken)))
    return mixes
