"""Which tracks may come next: filters, standing rules, spacing and copies of one recording.

Playlists, paths and the radio all go through one Selector:

    selector = Selector(catalog, space, Filters(genre=["jazz"]), seeds)
    while track := selector.pick(costs):
        selector.note(track)
"""

from segue.selection.filters import Filters
from segue.selection.selector import Selector

__all__ = ["Filters", "Selector"]
