"""A worker's job: from one file to its tracks."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from segue.analysis.audio.cue import Cut
from segue.analysis.methods import Method, Packed, Sound, describe, method_named
from segue.analysis.musicnn.installation import read_weights
from segue.errors import AudioError, reason
from segue.store.files import Stamp
from segue.text import clock
from segue.track import FileTags, Identity

if TYPE_CHECKING:
    from segue.analysis.audio.decoder import Decoder


class Job(NamedTuple):
    path: Path
    stamp: Stamp
    changed: bool
    """Whether what the library knows of this file is out of date."""

    expected: bool = True
    """Whether it counts as a failure if the file is not audio."""

    sheet: Path | None = None
    cuts: tuple[Cut, ...] = ()
    guessed: bool = False
    """Whether the sheet names another file, and this is only the one that is there."""

    code_page: str = ""
    """That of text in no stated encoding, if the user has named one."""

    reread: bool = False
    """Whether the file and its cue sheet are as they were when their tags were stored."""

    second_try: bool = False
    """If so, audio is analysed even where the library seems to know it."""

    compare: bool = False
    """Whether all its audio is to be hashed, and all that of the file that is its `rival`."""

    rival: Path | None = None


class Part(NamedTuple):
    """One track of a file. It has no description if that failed or seemed to be stored."""

    identity: Identity
    span: tuple[float | None, float | None]
    tags: FileTags
    description: Packed | None = None
    failure: str | None = None


class Outcome(NamedTuple):
    parts: tuple[Part, ...] = ()
    failure: str | None = None
    may_pass: bool = False
    """Whether the failure lies outside the file, as a permission does."""

    codec: str | None = None
    """FFmpeg's canonical name, such as "mp3", "alac" or "pcm_s16le"."""

    bitrate: int | None = None
    """Bits a second of the audio, without tags and pictures."""

    modified: float | None = None
    """The file's modification time, in seconds since 1970."""

    audio_hash: bytes | None = None
    rival_hash: bytes | None = None
    """None too if the rival has turned out to hold quite other audio by now."""


class WorkerLostError(Exception):
    """A worker died during a job. The file may be innocent: memory may have run out."""


@dataclass(frozen=True, eq=False)
class Examiner:
    method: str
    known_heads: Container[int]
    """Audio that begins like a stored track has probably only moved or been retagged."""

    weights: bytes | Path = b""
    """For a method that needs them: themselves, or the library's folder if a worker can read it."""

    def __call__(self, job: Job) -> Outcome:
        try:
            return self._examine(job)
        except AudioError as error:
            return Outcome(failure=reason(error) if job.expected else None)
        except OSError as error:
            return Outcome(failure=reason(error) if job.expected else None, may_pass=True)

    def _examine(self, job: Job) -> Outcome:
        # Only workers need the decoders, which are slow to import.
        from segue.analysis.audio.files import open_audio
        from segue.analysis.audio.identity import hash_of, identify, part_of
        from segue.analysis.audio.sound import DecodedSound
        from segue.analysis.audio.tags import read_properties

        parts = []
        with open_audio(job.path, exact=len(job.cuts) > 1) as decoder:
            modified = job.path.stat().st_mtime
            tags, codec, bitrate, sheet = read_properties(decoder, job.code_page)
            whole = identify(decoder)
            for cut in _cuts(job, decoder, tags, sheet):
                # A sheet may claim more audio than there is.
                span = (cut.start, cut.end if cut.end and cut.end < decoder.duration else None)
                part = Part(part_of(whole, *span), span, cut.tags_over(tags))
                try:
                    if not part.identity.duration:
                        raise AudioError("the audio ends before it starts")
                    if job.second_try or not (
                        job.compare or part.identity.head in self.known_heads
                    ):
                        sound = DecodedSound(decoder, *span)
                        part = part._replace(description=self._describe(sound))
                except AudioError as error:
                    where = "" if cut.start is None else f"the track at {clock(cut.start)}: "
                    part = part._replace(failure=where + reason(error))
                parts.append(part)
            outcome = Outcome(tuple(parts), codec=codec, bitrate=bitrate, modified=modified)
            if not job.compare:
                return outcome
            return outcome._replace(audio_hash=hash_of(decoder), rival_hash=_rival_hash(job, whole))

    def _describe(self, sound: Sound) -> Packed:
        from segue.analysis.traits import hear_traits

        packed = describe(self._method, sound)
        if not packed.traits:
            with suppress(AudioError):  # The method may have found music where the excerpts do not.
                return packed._replace(traits=hear_traits(sound))
        return packed

    @cached_property
    def _method(self) -> Method:
        weights = read_weights(self.weights) if isinstance(self.weights, Path) else self.weights
        return method_named(self.method).with_weights(weights)


def _rival_hash(job: Job, identity: Identity) -> bytes | None:
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.identity import hash_of, identify

    if job.rival:
        with suppress(AudioError, OSError), open_audio(job.rival, exact=len(job.cuts) > 1) as rival:
            return hash_of(rival) if identify(rival).matches(identity) else None
    return None


def _cuts(job: Job, decoder: "Decoder", tags: FileTags, sheet_tag: str) -> Sequence[Cut]:
    """Go by the sheet beside the file, or else by one inside it, but never by a stale one."""
    from segue.analysis.audio.disc_images import embedded_sheets, hidden_track, is_image

    for cuts in [job.cuts, *embedded_sheets(decoder.file, sheet_tag)]:
        guessed = job.guessed and cuts is job.cuts
        if cuts and is_image(cuts, job.path.stem, decoder.duration, tags, guessed=guessed):
            return [*hidden_track(decoder, cuts), *cuts]
    return [Cut()]
