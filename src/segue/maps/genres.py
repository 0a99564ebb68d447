"""Which few genres a map is coloured by."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from segue.selection.families import genres_in
from segue.selection.rules import load_rules
from segue.store import Store

MOST_GENRES = 10
"""More colours than this cannot be told apart."""


def colour_by_genre(store: Store, ids: list[int]) -> tuple[NDArray[np.uint8], list[str]]:
    """Return each track's index into the commonest genres, or families if there are too many."""
    tags = store.genres.tags(most=2**40)
    names = {tag: genres[0].lower() for tag in set(tags.values()) if (genres := genres_in(tag))}
    if len(set(names.values())) > MOST_GENRES:
        families = load_rules(store).families
        names = {tag: families.of(tag)[0] for tag in names}
    each = [names.get(tags.get(track_id, ""), "") for track_id in ids]
    commonest = [name for name, _ in Counter(filter(None, each)).most_common(MOST_GENRES)]
    codes = {name: code for code, name in enumerate(commonest)}
    return np.array([codes.get(name, len(codes)) for name in each], np.uint8), commonest
