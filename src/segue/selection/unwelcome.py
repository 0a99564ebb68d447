"""The tracks that a playlist takes only when nothing else is left."""

import time

from segue.collection.index.embedding import EmbeddingIndex, Rows
from segue.selection.filters import Filters
from segue.store import Store

SKIPPED_DAYS = 3
"""A skip says "not now", and not "never"."""


def unwelcome_rows(store: Store, index: EmbeddingIndex, filters: Filters) -> Rows:
    """Return those that were just skipped, or are rated under 2.5 stars."""
    if filters.rules is False or "rating" in filters.included:
        return index.rows([])
    return index.rows(store.ratings.unwelcome(time.time() - SKIPPED_DAYS * 24 * 3600))
