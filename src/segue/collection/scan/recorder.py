"""Writing what workers found into the store."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from segue.analysis.methods import Method, by_descriptors
from segue.collection.scan.identifying import comparison, stored_track
from segue.collection.scan.jobs import Job, Outcome, Part
from segue.collection.scan.rereading import reconciled
from segue.store import Store
from segue.store.files import RETRY
from segue.text import one_line
from segue.track import Failure


@dataclass
class Report:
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
    def __init__(self, store: Store, method: Method, report: Report) -> None:
        self._store, self._method, self._report = store, method, report
        self._methods = [method, *filter(None, [method.contains])]
        self.second_tries: list[Job] = []
        self._touched: set[int] = set()

    def record(self, results: Iterable[tuple[Job, Outcome]]) -> None:
        """Store the results in one transaction."""
        store = self._store
        with store.transaction():
            for job, outcome in results:
                self._record_or_defer(job, outcome)
            # Once for each track, however many files it is in.
            store.locations.choose(self._touched)
            while self._touched:
                self._follow_move(self._touched.pop())
            for method in self._methods:
                store.descriptions.trim_sample(method.descriptors, method.sample_size)

    def _record_or_defer(self, job: Job, outcome: Outcome) -> None:
        if further := comparison(self._store, job, outcome):
            self.second_tries.append(further)
            return
        track_ids = [stored_track(self._store, job, outcome, part) for part in outcome.parts]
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
            part._replace(tags=reconciled(part.tags, old[start])) if start in old else part
            for part in parts
            for start in part.span[:1]
        )

    def _new_track(self, part: Part, outcome: Outcome, before: list[int]) -> int:
        store = self._store
        track_id = store.locations.new_track(part.identity)
        if outcome.audio_hash:
            store.locations.set_audio_hash(track_id, outcome.audio_hash)
            # The file was taken for another track until now, and may be what its ban was about.
            if any(
                map(store.plays.is_banned, store.tracks.matching(part.identity).keys() & before)
            ):
                store.plays.set_banned(track_id, True)
        return track_id

    def _record_part(
        self, job: Job, file_id: int, part: Part, track_id: int | None, modified: float | None
    ) -> None:
        store = self._store
        is_news = job.changed or bool(job.code_page)
        if track_id and part.description and not self._is_described(track_id):
            for descriptors, packed in by_descriptors(self._method, part.description).items():
                if not store.descriptions.summaries(descriptors, [track_id]):
                    store.descriptions.add(track_id, descriptors, *packed)
                    is_news |= descriptors == self._methods[-1].descriptors
            self._report.new += 1
        elif not part.failure:
            self._report.updated += job.changed
            self._report.unchanged += not job.changed
        if track_id:
            store.locations.put(track_id, file_id, job.path, part.span, part.tags)
            self._touched.add(track_id)
            if is_news:  # Its name and its sound are the evidence for its copies.
                store.recordings.set_matched([track_id], False)
            if modified is not None:
                store.locations.assume_added(track_id, modified)

    def _follow_move(self, track_id: int) -> None:
        """The track may have come from a folder that this scan does not cover."""
        locations = self._store.locations
        paths = locations.paths(track_id)
        gone = [old for old in paths if not os.path.exists(old)] if paths[1:] else []
        if len(gone) == len(paths):
            return
        locations.set_missing(map(os.fsencode, gone), True)
        for old in locations.paths(track_id, missing=True):
            # A location on an unmounted drive is kept: this file may be only a copy.
            if any(parent in self._mounted for parent in old.parents):
                locations.leave(track_id, old)

    @cached_property
    def _mounted(self) -> set[Path]:
        return {root for root in self._store.files.roots() if any(root.glob("*"))}

    def _is_described(self, track_id: int | None) -> bool:
        descriptors = self._method.descriptors
        return bool(track_id and self._store.descriptions.summaries(descriptors, [track_id]))
