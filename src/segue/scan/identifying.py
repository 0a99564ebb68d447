"""Which stored track a file holds.

An identity is read from a few places, so a clean edit has that of its original. It is enough for a
file that has moved. Two files that both exist are one track only if all their audio is the same.
"""

import os
from pathlib import Path

from segue.scan.jobs import Job, Outcome, Part
from segue.store import Store


def comparison(store: Store, job: Job, outcome: Outcome) -> Job | None:
    """Return the job that must be done before a file's tracks can be told, if any."""
    for part in () if job.compare else outcome.parts:
        for track_id, known in store.tracks.matching(part.identity).items():
            rival = None if known else _rival(store, track_id, job.path)
            if known or rival:
                return job._replace(compare=True, rival=rival)
    return None


def stored_track(store: Store, outcome: Outcome, part: Part) -> int | None:
    own = outcome.audio_hash
    for track_id, known in store.tracks.matching(part.identity).items():
        if own and not known:
            store.locations.set_audio_hash(track_id, known := outcome.rival_hash or own)
        if own in (None, known):
            return track_id
    return None


def _rival(store: Store, track_id: int, path: Path) -> Path | None:
    """Of files that an older Segue took for one track, the first keeps it."""
    first = next(filter(os.path.exists, store.locations.holders(track_id)), None)
    return None if first == path else first
