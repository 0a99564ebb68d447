"""Dividing clusters into recordings by hearing them whole, and listing the copies."""

import math
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from segue.analysis.methods import QUICK_METHOD, Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.matcher import match_by_name
from segue.collection.recordings.clusters import find_copies, join_clusters
from segue.errors import AudioError, LibraryError, NotAnalysedError
from segue.reports import OnProgress, ignore
from segue.store import Store
from segue.store.recordings import Member
from segue.store.tracks import best_first
from segue.track import Track

CONFIRMED_SECONDS = 1200
"""The audio that a scan decodes to confirm copies. All could take several times as long as it."""

_THREADS = 4
_AT_ONCE = 8


def settle_recordings(store: Store, index: EmbeddingIndex) -> None:
    """Find the copies among a scan's tracks, and confirm as many as there is time for."""
    find_copies(store, index)
    # A file that went before it had this kind of analysis can be known only by its name and length.
    lost = store.tracks.by_ids(id for id in store.history.lost_tracks() if index.row(id) is None)
    if pairs := [(copy.id, track.id) for track in lost if (copy := match_by_name(store, track))]:
        join_clusters(store, pairs)
    confirm(store, store.plays.bans())
    confirm(store, seconds=CONFIRMED_SECONDS)


def confirm(
    store: Store,
    track_ids: Iterable[int] | None = None,
    *,
    seconds: float = math.inf,
    progress: OnProgress = ignore,
) -> dict[int, int]:
    """Divide these tracks' clusters, or all, into recordings, decoding at most so many seconds.

    Return the first track of each decoded track's recording, since a full disk cannot store it.
    """
    waiting = store.recordings.unconfirmed(track_ids)
    firsts: dict[int, int] = {}
    for start in range(0, len(waiting), _AT_ONCE):
        progress(start, len(waiting))
        clusters = []
        for members in map(store.recordings.cluster, waiting[start : start + _AT_ONCE]):
            present = store.tracks.by_ids(each.id for each in members if not each.missing)
            if (seconds := seconds - sum(track.duration for track in present)) >= 0:
                clusters.append((members, present))
        with ThreadPoolExecutor(_THREADS) as threads:
            divided = list(threads.map(lambda cluster: _divided(*cluster), clusters))
        firsts |= {each.id: same[0].id for some in divided for same in some for each in same}
        with suppress(LibraryError), store.deriving():
            for (members, _), recordings in zip(clusters, divided, strict=True):
                _save(store, members, recordings)
        if seconds < 0:
            return firsts
    if waiting:
        progress(len(waiting), len(waiting))
    return firsts


def sure_groups(store: Store, files: list[Track], firsts: dict[int, int]) -> list[list[Track]]:
    """Divide the files of a recording into those that have been heard to be the same."""
    members = store.recordings.cluster(files[0].id)
    confirmed = {each.id: -(each.recording or 0) for each in members if each.confirmed}
    groups = defaultdict(list)
    for file in files:
        groups[firsts.get(file.id) or confirmed.get(file.id) or file.id].append(file)
    return list(groups.values())


def sure_copies(store: Store, track_id: int) -> list[Track]:
    """Return the files that may play for a track that was asked for, the best first."""
    firsts = confirm(store, [track_id])
    files = store.tracks.copies(track_id)
    groups = sure_groups(store, files, firsts) if files else []
    return next((group for group in groups if any(f.id == track_id for f in group)), files)


def _divided(members: list[Member], present: list[Track]) -> list[list[Member]]:
    """Return the present members of each recording, less any that cannot be read just now."""
    from segue.collection.recordings.contour import LIMIT, largest_difference

    tracks = {track.id: track for track in present}
    heard, known = cache(lambda member: _contour(tracks[member.id])), defaultdict(list)
    for member in (each for each in members if each.id in tracks and each.confirmed):
        known[member.recording].append(member)
    recordings = list(known.values())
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
    """Store a cluster's recordings. Labels are kept if possible, as missing copies have them."""
    if store.recordings.cluster(members[0].id) != members:
        return  # Another process has changed it meanwhile.
    labels: dict[int | None, list[Member]] = {}
    orphans = {m.recording for m in members} - {m.recording for m in members if not m.missing}
    for same in recordings:
        free = [each.recording for each in same if each.recording not in labels]
        label = free[0] if free else orphans.pop() if orphans else store.recordings.new_label()
        labels[label] = same
        store.recordings.save(each._replace(recording=label, confirmed=True) for each in same)
    # A missing track goes with the present ones that it was counted with.
    moved = {each.recording: label for label, same in labels.items() for each in same}
    store.recordings.save(
        each._replace(recording=moved[each.recording])
        for each in members
        if each.missing and each.recording not in labels and each.recording in moved
    )


def _contour(track: Track) -> Floats:
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.sound import DecodedSound
    from segue.collection.recordings.contour import RATE, contour

    with open_audio(track.path, exact=track.start is not None) as decoder:
        return contour(DecodedSound(decoder, track.start, track.end, steady=True).stream(RATE))


def duplicates(store: Store, progress: OnProgress) -> list[list[Track]]:
    """Return groups of files, each with its best first. People delete by this, so all is heard."""
    firsts, copies = confirm(store, progress=progress), store.tracks.copies_of_each
    recordings = {files[0].id: files for files in copies(store.recordings.all()).values()}
    found = [
        same
        for files in recordings.values()
        for heard in sure_groups(store, _distinct_files(files), firsts)
        for same in _told_apart(store, heard)
        if len(same) > 1
    ]
    return sorted(found, key=lambda files: min((str(f.path), f.start or 0) for f in files))


def _distinct_files(files: list[Track]) -> list[Track]:
    """Count a link and its target as one file. To delete the spare one could delete both."""
    found: dict[object, Track] = {}
    for file in sorted(files, key=lambda file: file.path.resolve() != file.path):
        with suppress(OSError):  # One that is not there now is no spare either.
            status = file.path.stat()
            found.setdefault(
                (status.st_dev, status.st_ino or file.path.resolve(), file.start), file
            )
    return best_first(list(found.values())) or files[:1]


def _told_apart(store: Store, files: list[Track]) -> list[list[Track]]:
    """Group files by their audio. An older library may hold an edit as a track's second file."""
    groups, heard = defaultdict(list), cache(_hash)
    first_of = {file.id: file for file in reversed(files)}
    for file in files:
        first = first_of[file.id]
        is_same = file is first or store.tracks.audio_hash(file.id) or heard(file) == heard(first)
        groups[None if is_same else heard(file)].append(file)
    return list(groups.values())


def _hash(file: Track) -> bytes:
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.identity import hash_of

    with suppress(AudioError, OSError), open_audio(file.path) as decoder:
        return hash_of(decoder)
    return bytes(file.path)


def ensure_clustered(indexes: IndexCache, method: str | None = None) -> None:
    """Look for the copies that a stopped scan, or an older Segue, has left unknown."""
    with suppress(NotAnalysedError):
        indexes.get(QUICK_METHOD)
    if method:
        indexes.get(method)
