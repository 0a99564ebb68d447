"""The interface of a decoder, which FFmpeg and libsndfile are both put behind."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segue.analysis.audio.paged import PagedFile

# Samples a block: enough to hide Python's overhead, few enough to stay in the processor's cache.
BLOCK = 1 << 16


class Block(NamedTuple):
    samples: NDArray[np.float32]
    """Of shape (channels, samples), with full scale at ±1."""

    rate: int
    layout: str = ""
    """FFmpeg's name for the channels' places, such as "5.1(side)", if the decoder knows it."""


class Decoder(Protocol):
    """An open audio file. Starting to read ends any read that is under way."""

    file: PagedFile

    codec: str
    """FFmpeg's canonical name, such as "mp3", "alac" or "pcm_s16le"."""

    metadata: dict[str, str]
    """The decoding library's own reading of the tags."""

    unscaled: bool
    """Whether samples are stored as floats, which some programs save far beyond ±1."""

    duration: float
    """The seconds of audio that the file really holds, whatever its header claims."""

    def bitrate(self) -> int | None:
        """Return the audio's mean bits a second, without tags. It ends no read."""

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        """Yield the audio between two times. The rate and the channels may change on the way."""

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        """Yield bytes that depend on the audio between two times, and not on the tags."""

    def close(self) -> None: ...
