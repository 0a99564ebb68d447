"""An audio stream as timed packets, from FFmpeg through PyAV."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard

from segue.analysis.audio import framing
from segue.analysis.audio.paged import PAGE, PagedFile
from segue.errors import AudioError

Packet: TypeAlias = "av.Packet[av.AudioStream]"

# PyAV 19 always escapes bad bytes in tags, and has no such option.
_BAD_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
_MOST_READ_ERRORS = 100
_BARE_FORMATS = {"mp3", "aac", "loas", "ac3", "eac3", "dts", "amr"}


class Packets:
    """The main audio stream of a file."""

    def __init__(self, file: PagedFile, *, exact: bool) -> None:
        self.file = framing.past_giant_id3(file)
        self.seekable = True
        """When false, times are found by counting packets from the start."""

        # A playlist saved under an audio name must open nothing else, on disk or on the network.
        self._options = {"protocol_whitelist": "none"}
        if not exact:
            # Otherwise a seek in an MP3 reads all that comes before it.
            self._options["fflags"] = "+fastseek"
        if file.at(0, 4) == b"RIFF" and framing.outgrows_its_header(file):
            self._options["ignore_length"] = "1"
        self._format: str | None = None
        self._open(0)
        self._format = self.format = self.container.format.name.split(",")[0]
        self.bare = self.format in _BARE_FORMATS
        """Whether it is a run of frames with no container around it."""

        # Ogg keeps its tags on the stream. Elsewhere a stream's title is a label, like "Stereo".
        sources = [self.stream.metadata, self.container.metadata]
        self.metadata = {key.lower(): value for tags in sources for key, value in tags.items()}
        if self.bare and (end := framing.start_of_ape_tag(self.file)):
            self.file = self.file.part(0, end)
            self._reopen(0)

        self._tick = float(self.stream.time_base or 0)
        self._origin = self.stream.start_time or 0
        self.claimed_duration = float(
            (self.stream.duration or 0) * self._tick
            or (self.container.duration or 0) / av.time_base
        )
        """What the header says, or FFmpeg guesses; 0 if unknown."""

    def between(self, start: float, end: float = inf) -> Iterator[tuple[float, float, Packet]]:
        """Yield each packet that overlaps the times given, after the times it begins and ends."""
        time: float | None = None if self._seek(start) else 0.0
        adts = self.format == "aac"
        for packet in self._demux():
            if time is None:
                if packet.pts is None:
                    continue
                time = (packet.pts - self._origin) * self._tick
            if time >= end:
                return
            # Lengths are added up, since timestamps jump where streams were joined.
            begins = time
            time += framing.adts_seconds(bytes(packet)) if adts else self._seconds(packet)
            if time >= start:
                yield begins, time, packet

    def close(self) -> None:
        self.container.close()

    def _seconds(self, packet: Packet) -> float:
        ticks = packet.duration or 0
        # Where Ogg trims more than its last packet holds, the length wraps around below zero.
        return 0.0 if self.format == "ogg" and ticks >= 2**31 else ticks * self._tick

    def _open(self, offset: int) -> None:
        try:
            self.container: InputContainer = av.open(
                self.file.part(offset),
                "r",
                self._format,
                container_options=self._options,
                buffer_size=PAGE,
                **_BAD_TAGS,
            )
        except av.FFmpegError as error:
            raise AudioError("it is damaged, or not audio in any known format") from error
        stream = self.container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            self.container.close()
            raise AudioError("it holds no audio that can be decoded")
        for other in self.container.streams:
            if other is not stream:
                other.discard = Discard.all
        stream.codec_context.thread_count = 1
        self.stream = stream
        self._offset, self._at_start = offset, not offset

    def _reopen(self, offset: int) -> None:
        earlier = self.container
        self._open(offset)
        earlier.close()

    def _seek(self, time: float) -> bool:
        """Go to a point before `time`. Return false if that is the very start."""
        if time > 0 and self.seekable:
            self._at_start = False
            target = int(time / self._tick) + self._origin
            with suppress(av.FFmpegError, AudioError):
                if self.format == "wv":
                    samples = int(self.claimed_duration / self._tick)
                    self._reopen(framing.wavpack_block_before(self.file, target, samples))
                else:
                    self.container.seek(target, stream=self.stream)
                return True
        if not self._at_start:
            self._reopen(0)  # Seeking to zero skips the first packets in some formats.
        return False

    def _demux(self) -> Iterator[Packet]:
        self._at_start = False
        for _ in range(_MOST_READ_ERRORS):
            packet = None
            try:
                for packet in self.container.demux(self.stream):
                    if packet.size:
                        yield packet
                return
            except av.FFmpegError:
                # Other demuxers find the next packet after damage by themselves.
                if self.format == "wv" and packet:
                    self._resume_wavpack(self._offset + (packet.pos or 0) + 1)

    def _resume_wavpack(self, offset: int) -> None:
        if block := framing.next_wavpack_block(self.file, offset, self.file.size):
            with suppress(AudioError):
                self._reopen(block[0])
