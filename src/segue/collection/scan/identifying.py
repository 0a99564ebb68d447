"""Which stored track a file holds.

An identity is read from a few places, so a clean edit has that of its original. It is enough for a
file that has moved. Two files that both exist are one track only if all their audio is the same.
"""

import os
from pathlib import Path

from segue.collection.scan.jobs import Job, Outcome, Part
from segue.names import are_other_versions, edition
from segue.store import Store
from segue.track import Track

_BITRATE_SLACK = 3e-4


def comparison(store: Store, job: Job, outcome: Outcome) -> Job | None:
    """Return the job that must be done before a file's tracks can be told, if any."""
    for part in () if job.compare else outcome.parts:
        for track_id, known in store.tracks.matching(part.identity).items():
            rival = None if known else _rival(store, track_id, job.path)
            # What is named as another version waits, in case the file that really moved comes too.
            if known or rival or _is_renamed_as_another(store, track_id, job, part):
                return job._replace(compare=True, rival=rival)
    return None


def stored_track(store: Store, job: Job, outcome: Outcome, part: Part) -> int | None:
    own = outcome.audio_hash
    for track_id, known in store.tracks.matching(part.identity).items():
        if not (known or outcome.rival_hash) and _has_another_size(store, track_id, job, outcome):
            continue
        if own and not known:
            store.locations.set_audio_hash(track_id, known := outcome.rival_hash or own)
        if own in (None, known):
            return track_id
    return None


def _has_another_size(store: Store, track_id: int, job: Job, outcome: Outcome) -> bool:
    """A bitrate leaves out the tags, so in one kind of file it changes only with the audio."""
    old = next(iter(store.tracks.by_ids([track_id])), None)
    if not (job.changed and old and old.bitrate and outcome.bitrate):
        return False
    is_same_kind = old.path.suffix.lower() == job.path.suffix.lower()
    differs = is_same_kind and abs(outcome.bitrate / old.bitrate - 1) > _BITRATE_SLACK
    return differs and old.path in store.locations.holders(track_id)  # Or it is another's bitrate.


def _is_renamed_as_another(store: Store, track_id: int, job: Job, part: Part) -> bool:
    new = Track(id=0, path=job.path, duration=0, **part.tags.of_track())
    return any(
        old.path != new.path and (are_other_versions(old, new) or edition(old) != edition(new))
        for old in store.tracks.by_ids([track_id])
    )


def _rival(store: Store, track_id: int, path: Path) -> Path | None:
    """Of files that an older Segue took for one track, the first keeps it."""
    first = next(filter(os.path.exists, store.locations.holders(track_id)), None)
    return None if first == path else first
