"""What one radio has played, with the verdicts. If it is stored, each change is stored at once."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from segue.store import Store
from segue.store.history import Play, Verdict
from segue.track import Track

LIKED = ("accepted", "seed")
PINNED = ("seed", "unlike")


@dataclass(frozen=True)
class Step:
    """A track that a radio took up, and when. With no verdict it is neutral."""

    track: Track
    time: float
    verdict: Verdict | None = None
    judged: float | None = None


def steps_of(store: Store, plays: list[Play]) -> list[Step]:
    tracks = {t.id: t for t in store.tracks.by_ids({play.track_id for play in plays})}
    return [
        Step(tracks[play.track_id], play.time, play.verdict, play.judged)
        for play in plays
        if play.track_id in tracks
    ]


def key_of(track: Track) -> int | Path:
    """Tracks from outside the library all have the id 0."""
    return track.id or track.path


@dataclass
class Trail:
    store: Store | None = None
    station_id: int | None = None
    rewound: float = 0.0
    """Tracks from before this time may play again, unless they were turned down."""

    _steps: dict[tuple[int | Path, float], Step] = field(default_factory=dict)
    _open: dict[int | Path, Step] = field(default_factory=dict)
    _clock: float = 0.0

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps.values())

    def last(self) -> Step | None:
        return next(reversed(self._steps.values()), None)

    def find(self, track: Track) -> Step | None:
        """Return the step that keeps a track from playing again."""
        return self._open.get(key_of(track))

    def spent(self) -> list[Track]:
        """Return the tracks that may not play again, in the order that they came."""
        return [step.track for step in self._open.values()]

    def judged(self) -> list[Step]:
        """Return the steps that have a verdict, in the order of the verdicts."""
        return sorted((step for step in self if step.verdict), key=lambda step: step.judged or 0)

    def load(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._steps[key_of(step.track), step.time] = step
            self._clock = max(self._clock, step.time, step.judged or 0)
            if step.time >= self.rewound or step.verdict in ("skipped", "unlike"):
                self._open[key_of(step.track)] = step

    def record(self, track: Track, verdict: Verdict | None) -> Step:
        """Give a track's step a verdict. It gets a step if it has none."""
        # Times order the steps, so they must rise even when the computer's clock is set back.
        now = max(time.time(), self._clock + 1e-6, self.rewound)
        step = self.find(track) or Step(track, now)
        step = replace(step, verdict=verdict, judged=now if verdict else None)
        self.put(step)
        return step

    def put(self, step: Step) -> None:
        if self.store:
            play = Play(step.track.id, step.time, step.verdict, step.judged, self.station_id)
            self.store.history.save([play])
        self.load([step])

    def remove(self, step: Step) -> None:
        if self.store:
            self.store.history.remove([Play(step.track.id, step.time)])
        del self._steps[key_of(step.track), step.time]
        self._open.pop(key_of(step.track), None)
