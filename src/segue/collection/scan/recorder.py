"""Storing what workers found, so that each track keeps its id and its history.

An identity is read from a few places, so a clean edit has that of its original. It is enough for a
file that has moved. Two files that both exist are one track only if all their audio is the same.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from segue.analysis.methods import Method, by_descriptors
from segue.collection.scan.worker import Job, Outcome, Part
from segue.names import are_other_versions, edition, real_title
from segue.store import Store
from segue.store.files import RETRY
from segue.text import one_line, words
from segue.track import Failure, FileTags, Tags, Track, values_in

_BITRATE_SLACK = 3e-4

_TEXTS = "artist", "title", "album", "album_artist", "genre", "composer"
_ONLY_IN_FILE_TAGS = dict.fromkeys(["work", "movement", "artist_sort", "album_artist_sort"])


@dataclass
class ScanReport:
    """What a scan did."""

    new: int = 0
    """Tracks that were analysed."""

    updated: int = 0
    """Known tracks that were moved, copied or retagged."""

    unchanged: int = 0
    missing: int = 0
    """Tracks of the whole library whose files are gone."""

    outdated: bool = False
    """Whether an older analysis still serves, which leaves out the tracks that lack it."""

    examined: int = 0
    """Files that were opened, or that have returned."""

    failures: list[Failure] = field(default_factory=list)
    """Those of this scan, and earlier ones of files that have not changed."""

    @property
    def failed(self) -> int:
        return len(self.failures)


class Recorder:
    """Stores a scan's results, a batch at a time. It collects the jobs that must be run again."""

    def __init__(self, store: Store, method: Method, report: ScanReport) -> None:
        self._store, self._method, self._report = store, method, report
        self._methods = [method, *filter(None, [method.contains])]
        self.second_tries: list[Job] = []
        self._touched: set[int] = set()
        self._gone: set[Path] = set()
        self._mounted: set[Path] = set()

    def record(self, results: Sequence[tuple[Job, Outcome]]) -> None:
        """Store the results in one transaction."""
        store = self._store
        self._look_for_other_files(results)
        with store.transaction():
            for job, outcome in results:
                self._record_or_defer(job, outcome)
            # Once for each track, however many files it is in.
            store.locations.choose(self._touched)
            while self._touched:
                self._follow_move(self._touched.pop())
            for method in self._methods:
                store.descriptions.trim_sample(method.descriptors, method.sample_size)

    def _look_for_other_files(self, results: Sequence[tuple[Job, Outcome]]) -> None:
        """Find which other files of these tracks are gone, and which music folders are mounted.

        This comes before the transaction, since a sleeping disk may take many seconds to answer.
        """
        store, track_ids = self._store, set[int]()
        for job, outcome in results:
            track_ids.update(store.locations.track_ids_at(job.path))
            for part in outcome.parts:
                track_ids.update(store.tracks.matching(part.identity))
        files = {file for each in track_ids for file in store.locations.holders(each)}
        others = files - {job.path for job, outcome in results if outcome.parts}
        self._gone = {file for file in others if not os.path.exists(file)}
        # Asked last and for each batch, so that a drive that has just gone does not look mounted.
        folders = {folder for file in files for folder in file.parents}
        roots = folders.intersection(store.files.roots()) if files else ()
        self._mounted = {root for root in roots if any(root.glob("*"))}

    def _record_or_defer(self, job: Job, outcome: Outcome) -> None:
        if further := _comparison(self._store, job, outcome, self._gone):
            self.second_tries.append(further)
            return
        track_ids = [_stored_track(self._store, job, outcome, part) for part in outcome.parts]
        if all(
            part.description or part.failure or self._is_described(track_id)
            for part, track_id in zip(outcome.parts, track_ids, strict=True)
        ):
            self._record_file(job, outcome, track_ids)
        else:  # It only began like a stored track.
            self.second_tries.append(job._replace(second_try=True))

    def _record_file(self, job: Job, outcome: Outcome, track_ids: list[int | None]) -> None:
        store = self._store
        file_id = store.files.note(job.path, RETRY if outcome.may_pass else job.stamp, job.sheet)
        if job.code_page:
            store.files.set_code_page(file_id, job.code_page)
        elif job.reread:
            outcome = outcome._replace(parts=self._reconciled(job, outcome.parts))
        before = store.locations.vacate(file_id) if job.changed or outcome.parts else []
        self._touched.update(before)
        if outcome.parts:
            store.files.set_encoding(file_id, outcome.codec, outcome.bitrate)
        for part, track_id in zip(outcome.parts, track_ids, strict=True):
            if not track_id and part.description:
                track_id = self._new_track(part, outcome, before)
            self._record_part(job, file_id, part, track_id, outcome.modified)
        failures = [part.failure for part in outcome.parts if part.failure]
        failure = one_line(outcome.failure or "; ".join(failures))[:1000] or None
        tracks = len(outcome.parts) - len(failures)
        # A file that took too long for the network may still do for the method inside it.
        for method in self._methods if outcome.parts else [self._method]:
            store.files.set_result(file_id, method.descriptors, tracks, failure)
        if failure:
            self._report.failures.append(Failure(job.path, failure))

    def _reconciled(self, job: Job, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        old = {track.start: track for track in self._store.tracks.at(job.path)}
        return tuple(
            part._replace(tags=_reconciled_tags(part.tags, old[start])) if start in old else part
            for part in parts
            for start in part.span[:1]
        )

    def _new_track(self, part: Part, outcome: Outcome, before: list[int]) -> int:
        store = self._store
        track_id = store.locations.new_track(part.identity)
        if outcome.audio_hash:
            store.locations.set_audio_hash(track_id, outcome.audio_hash)
            # The file was taken for another track until now, and may be what its ban was about.
            taken_for = store.tracks.matching(part.identity).keys() & before
            if any(map(store.plays.is_banned, taken_for)):
                store.plays.set_banned(track_id, True)
        return track_id

    def _record_part(
        self, job: Job, file_id: int, part: Part, track_id: int | None, modified: float | None
    ) -> None:
        store = self._store
        is_changed = job.changed or bool(job.code_page)
        if track_id and part.description and not self._is_described(track_id):
            for descriptors, packed in by_descriptors(self._method, part.description).items():
                if not store.descriptions.summaries(descriptors, [track_id]):
                    store.descriptions.add(track_id, descriptors, *packed)
                    is_changed |= descriptors == self._methods[-1].descriptors
            self._report.new += 1
        elif not part.failure:
            self._report.updated += job.changed
            self._report.unchanged += not job.changed
        if track_id:
            store.locations.put(track_id, file_id, job.path, part.span, part.tags)
            self._touched.add(track_id)
            if is_changed:  # Its name and its sound are the evidence for its copies.
                store.recordings.set_matched([track_id], False)
            if modified is not None:
                store.locations.assume_added(track_id, modified)

    def _follow_move(self, track_id: int) -> None:
        """Drop a track's old location, which may be in a folder that this scan does not cover."""
        locations = self._store.locations
        paths = locations.paths(track_id)
        gone = [old for old in paths if old in self._gone] if paths[1:] else []
        if len(gone) == len(paths):
            return
        locations.set_missing(map(os.fsencode, gone), True)
        for old in locations.paths(track_id, missing=True):
            # A location on an unmounted drive is kept: this file may be only a copy.
            if any(parent in self._mounted for parent in old.parents):
                locations.leave(track_id, old)

    def _is_described(self, track_id: int | None) -> bool:
        descriptors = self._method.descriptors
        return bool(track_id and self._store.descriptions.summaries(descriptors, [track_id]))


def _comparison(store: Store, job: Job, outcome: Outcome, gone: set[Path]) -> Job | None:
    """Return the job that must be done before a file's tracks can be told, if any."""
    for part in () if job.compare else outcome.parts:
        for track_id, known in store.tracks.matching(part.identity).items():
            rival = None if known else _rival(store, track_id, job.path, gone)
            # What is named as another version waits, in case the file that really moved comes too.
            if known or rival or _is_renamed_as_another(store, track_id, job, part):
                return job._replace(compare=True, rival=rival)
    return None


def _stored_track(store: Store, job: Job, outcome: Outcome, part: Part) -> int | None:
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
    """Whether a file's audio differs in size from a track's. Bitrates show that without tags."""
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


def _rival(store: Store, track_id: int, path: Path, gone: set[Path]) -> Path | None:
    """Return the first file that has a track, unless it is this one. That file keeps the track."""
    first = next((file for file in store.locations.holders(track_id) if file not in gone), None)
    return None if first == path else first


def _reconciled_tags(new: FileTags, old: Tags) -> FileTags:
    """Return the new tags, with the old text if they have lost any that was not Western.

    Format 1 did not record the code page that a file was read under, and it may be one that cannot
    be found from the text. Once the user names one, it is recorded and this is not needed.
    """
    if not any(_is_lost(getattr(old, name), getattr(new, name)) for name in _TEXTS):
        return new
    texts = {name: getattr(old, name) for name in _TEXTS} | _ONLY_IN_FILE_TAGS
    return replace(new, **texts, artists=old.artists, genres=values_in(old.genre))


def _is_lost(old: str | None, new: str | None) -> bool:
    """Whether a word is gone. Western ones do not count, since they may have been misread."""
    foreign = {word for word in (old or "").split() if not _is_western(word)}
    return not set(words(" ".join(foreign))) <= set(words(new or ""))


def _is_western(text: str) -> bool:
    return text.encode("cp1252", "ignore").decode("cp1252") == text.replace("\ufffd", "")


def absorb_earlier_states(store: Store) -> None:
    """Remove tracks that new ones have replaced, and hand their history on.

    A mended cue sheet or a finished download gives new tracks, and the old are not missing.
    """
    with store.transaction():
        store.locations.drop_overwritten()
        for old in store.tracks.by_ids(store.locations.overwritten()):
            now = [track for track in store.tracks.at(old.path) if not track.missing]
            _absorb(store, old, [t for t in now if _overlap(old, t) and _became(store, old, t)])
        for old_id, new_ids in store.locations.lookalikes_of_missing().items():
            old, *now = store.tracks.by_ids([old_id, *new_ids])
            _absorb(store, old, [t for t in now if _overlap(old, t) and _moved_as(store, old, t)])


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


def _absorb(store: Store, old: Track, successors: list[Track]) -> None:
    """Remove a track, if it has successors. The one that covers most of it gets its history."""
    if not successors:
        return
    successor = max(successors, key=lambda new: _overlap(old, new))
    if old.start is not None and successor.start is None:
        return  # Its sheet is lost or broken. It may come back, and the image is not this track.
    if store.plays.is_banned(old.id):
        for new in successors:
            if 2 * _overlap(old, new) > new.duration:
                store.plays.set_banned(new.id, True)
    store.history.hand_over(old.id, successor.id)
    store.locations.drop_track(old.id)


def _overlap(a: Track, b: Track) -> float:
    start = max(a.start or 0, b.start or 0)
    return max(0, min(a.end or a.duration, b.end or b.duration) - start)
