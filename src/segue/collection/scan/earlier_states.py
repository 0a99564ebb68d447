"""A mended cue sheet or a finished download gives new tracks. The old ones are not missing."""

from segue.names import real_title
from segue.store import Store
from segue.track import Track


def absorb_earlier_states(store: Store) -> None:
    """Give each such track's history to what it has become, and remove it."""
    with store.transaction():
        store.locations.drop_overwritten()
        for old in store.tracks.by_ids(store.locations.overwritten()):
            now = [track for track in store.tracks.at(old.path) if not track.missing]
            if heirs := [new for new in now if _overlap(old, new) and _became(store, old, new)]:
                _absorb(store, old, heirs)
        for old_id, new_ids in store.locations.lookalikes_of_missing().items():
            old, *now = store.tracks.by_ids([old_id, *new_ids])
            if heirs := [new for new in now if _overlap(old, new) and _moved_as(store, old, new)]:
                _absorb(store, old, heirs)


def _became(store: Store, old: Track, new: Track) -> bool:
    """Whether a file's new track is an old one of the same file."""
    before, after = store.tracks.identity(old.id), store.tracks.identity(new.id)
    return (
        (any(before.marks) and before.marks == after.marks)  # An image's tracks have its marks.
        or (before.head == after.head and old.title == new.title)
        or bool(real_title(old) and old.name == new.name)
        or new.id in store.recordings.with_copies([old.id])
    )


def _moved_as(store: Store, old: Track, new: Track) -> bool:
    """Whether an image was divided anew, or a download finished, as well as moved or renamed."""
    if old.start is not None:
        return store.tracks.identity(old.id).marks == store.tracks.identity(new.id).marks
    has_its_name = old.path.name.startswith(new.path.name) and old.title in (None, new.title)
    has_its_tags = real_title(old) and old.name == new.name
    return bool(has_its_name or has_its_tags) and old.duration < new.duration - 1


def _absorb(store: Store, old: Track, heirs: list[Track]) -> None:
    heir = max(heirs, key=lambda new: _overlap(old, new))
    if old.start is not None and heir.start is None:
        return  # Its sheet is lost or broken. It may come back, and the image is not this track.
    if store.plays.is_banned(old.id):
        for new in heirs:
            if 2 * _overlap(old, new) > new.duration:
                store.plays.set_banned(new.id, True)
    store.history.hand_over(old.id, heir.id)
    store.locations.drop_track(old.id)


def _overlap(a: Track, b: Track) -> float:
    start = max(a.start or 0, b.start or 0)
    return max(0, min(a.end or a.duration, b.end or b.duration) - start)
