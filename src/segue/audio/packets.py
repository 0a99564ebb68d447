"""An audio stream as timed packets, from FFmpeg through PyAV."""

import os
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard

from segue.errors import AudioError

Packet: TypeAlias = "av.Packet[av.AudioStream]"

# PyAV 19 always escapes bad bytes in tags, and has no such option.
_BAD_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
_MOST_READ_ERRORS = 100
_APE_FOOTER, _ID3V1 = 32, 128  # Bytes.
_PLAYLIST_FORMATS = {"concat", "hls", "dash"}
_BARE_FORMATS = {"mp3", "aac", "loas", "ac3", "eac3", "dts", "amr"}


class Packets:
    """The main audio stream of a file, or of the bytes `span` of one."""

    def __init__(self, path: Path, *, exact: bool, span: tuple[int, int] | None = None) -> None:
        self.path = path
        self.seekable = True
        """When false, times are found by counting packets from the start."""

        self._span = span
        # A playlist saved under an audio name must not reach the network.
        self._options = {"protocol_whitelist": "file,subfile"}
        if not exact:
            # Otherwise a seek in an MP3 reads all that comes before it.
            self._options["fflags"] = "+fastseek"
        self._open()
        # Ogg keeps its tags on the stream. Elsewhere a stream's title is a label, like "Stereo".
        sources = [self.stream.metadata, self.container.metadata]
        self.metadata = {key.lower(): value for tags in sources for key, value in tags.items()}
        self.bare = self.container.format.name in _BARE_FORMATS
        """Whether it is a run of frames with no container around it."""

        if self.bare and (end := _start_of_ape_tag(path)):
            # FFmpeg would find false frames in the tag's cover art.
            self.container.close()
            self._span = (0, end)
            self._open()

    def _open(self) -> None:
        url = f"file:{self.path}"
        if self._span:
            url = f"subfile,,start,{self._span[0]},end,{self._span[1]},,:{url}"
        try:
            self.container: InputContainer = av.open(
                url, "r", container_options=self._options, **_BAD_TAGS
            )
        except av.FFmpegError as error:
            raise AudioError("it is damaged, or not audio in any known format") from error
        stream = self.container.streams.best("audio")
        if (
            not isinstance(stream, av.AudioStream)
            or stream.codec_context is None
            or self.container.format.name in _PLAYLIST_FORMATS
        ):
            self.container.close()
            raise AudioError("it holds no audio that can be decoded")
        for other in self.container.streams:
            if other is not stream:
                other.discard = Discard.all
        stream.codec_context.thread_count = 1
        self.stream = stream
        self._tick = float(stream.time_base or 0)
        self._untouched = True

    @property
    def claimed_duration(self) -> float:
        """What the header says, or FFmpeg guesses; 0 if unknown."""
        if self.stream.duration:
            return float(self.stream.duration) * self._tick
        return float(self.container.duration or 0) / av.time_base

    def between(self, start: float, end: float = inf) -> Iterator[tuple[float, float, Packet]]:
        """Yield each packet that overlaps the times given, after the times it begins and ends."""
        time: float | None = None if self._seek(start) else 0.0
        for packet in self._demux():
            if time is None:
                if packet.pts is None:
                    continue
                time = (packet.pts - (self.stream.start_time or 0)) * self._tick
            if time >= end:
                return
            # Lengths are added up, since timestamps jump where streams were joined.
            begins, time = time, time + (packet.duration or 0) * self._tick
            if time >= start:
                yield begins, time, packet

    def _seek(self, time: float) -> bool:
        """Go to a point before `time`. Return false if that is the very start."""
        untouched, self._untouched = self._untouched, False
        if time > 0 and self.seekable:
            offset = int(time / self._tick) + (self.stream.start_time or 0)
            try:
                self.container.seek(offset, stream=self.stream)
            except av.FFmpegError:
                untouched = False
            else:
                return True
        if not untouched:
            # Seeking to zero skips the first packets in some formats.
            self.container.close()
            self._open()
            self._untouched = False
        return False

    def _demux(self) -> Iterator[Packet]:
        for _ in range(_MOST_READ_ERRORS):
            try:
                for packet in self.container.demux(self.stream):
                    if packet.size:
                        yield packet
            except av.FFmpegError:
                continue  # Most demuxers find the next packet after damage.
            return


def _start_of_ape_tag(path: Path) -> int | None:
    with path.open("rb") as file:
        offset = file.seek(max(0, file.seek(0, os.SEEK_END) - _APE_FOOTER - _ID3V1))
        tail = file.read()
    if (footer := tail.find(b"APETAGEX")) < 0:
        return None
    size = int.from_bytes(tail[footer + 12 : footer + 16], "little")  # The footer counts in it.
    return max(0, offset + footer + _APE_FOOTER - size)
