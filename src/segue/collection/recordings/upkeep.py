"""What follows a scan."""

from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.recordings.clustering import find_copies, join
from segue.collection.recordings.confirming import confirm
from segue.collection.recordings.matching import namesake
from segue.store import Store

CONFIRMED_SECONDS = 1200
"""To hear all of a collection that is there twice would take several times as long as its scan."""


def settle_recordings(store: Store, index: EmbeddingIndex) -> None:
    find_copies(store, index)
    # A file that went before it had this kind of analysis can be known only by its name.
    lost = [each for each in store.history.lost_tracks() if index.row(each) is None]
    with store.transaction():
        for track in store.tracks.by_ids(lost):
            if copy := namesake(store, track):
                join(store, copy.id, track.id)
    confirm(store, store.plays.bans())
    confirm(store, seconds=CONFIRMED_SECONDS)
