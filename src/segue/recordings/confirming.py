"""Dividing clusters into recordings, by decoding the whole of each track."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from segue.errors import AudioError, LibraryError
from segue.methods.contract import Floats
from segue.store import Store
from segue.store.recordings import Member
from segue.track import Track

_THREADS = 4
_AT_ONCE = 8


def confirm(
    store: Store,
    track_ids: Iterable[int] | None = None,
    *,
    seconds: float = math.inf,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Settle these tracks' clusters, or all, as far as decoding so many seconds of audio goes."""
    waiting = store.recordings.unconfirmed(track_ids)
    for start in range(0, len(waiting), _AT_ONCE):
        progress(start, len(waiting))
        clusters = []
        for members in map(store.recordings.cluster, waiting[start : start + _AT_ONCE]):
            present = store.tracks.by_ids(each.id for each in members if not each.missing)
            if (seconds := seconds - sum(track.duration for track in present)) >= 0:
                clusters.append((members, present))
        with ThreadPoolExecutor(_THREADS) as threads:
            divided = list(threads.map(lambda cluster: _divided(*cluster), clusters))
        with suppress(LibraryError), store.deriving():
            for (members, _), recordings in zip(clusters, divided, strict=True):
                _save(store, members, recordings)
        if seconds < 0:
            return
    if waiting:
        progress(len(waiting), len(waiting))


def _divided(members: list[Member], present: list[Track]) -> list[list[Member]]:
    """Return the present members of each recording, less any that cannot be read just now."""
    from segue.recordings.contour import LIMIT, largest_difference

    tracks = {track.id: track for track in present}
    heard = cache(lambda member: _contour(tracks[member.id]))
    known = {each.recording: each for each in members if each.confirmed and each.id in tracks}
    recordings = [[each] for each in known.values()]
    for member in (each for each in members if each.id in tracks and not each.confirmed):
        with suppress(AudioError, OSError):
            own = heard(member)
            for recording in recordings:
                if largest_difference(own, heard(recording[0])) < LIMIT:
                    recording.append(member)
                    break
            else:
                recordings.append([member])
    return recordings


def _save(store: Store, members: list[Member], recordings: list[list[Member]]) -> None:
    """The oldest keeps its label, and with that the copies that are missing."""
    if store.recordings.cluster(members[0].id) != members:
        return  # Another process has changed it meanwhile.
    taken = set()
    for first, *others in recordings:
        label = store.recordings.new_label() if first.recording in taken else first.recording
        taken.add(label)
        store.recordings.save(
            each._replace(recording=label, confirmed=True) for each in (first, *others)
        )


def _contour(track: Track) -> Floats:
    from segue.audio.files import open_audio
    from segue.audio.sound import DecodedSound
    from segue.recordings.contour import RATE, contour

    with open_audio(track.path, exact=track.start is not None) as decoder:
        return contour(DecodedSound(decoder, track.start, track.end).stream(RATE))
