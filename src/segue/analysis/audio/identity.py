"""Recognising a file's audio without decoding it.

A mark is a hash of the eight bytes that follow one chosen byte value in the encoded audio. Marks
do not depend on how a container cuts the audio into packets, and silence has next to none.
"""

from dataclasses import replace
from hashlib import blake2b
from heapq import nsmallest

import numpy as np
from numpy.typing import NDArray

from segue.analysis.audio.decoder import Decoder
from segue.track import Identity

_TRIGGER = 0xA5
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HEAD_MARKS = 128
_CHUNK_BYTES = 1 << 16
_LATER_MARKS = 8


def identify(decoder: Decoder) -> Identity:
    """Return the identity of a whole file."""
    duration = decoder.duration
    # Two seeks to one time must give windows that overlap, and those in an MP3 are rough.
    window = max(3.0, duration / 64) if decoder.codec == "mp3" else 1.0
    starts = (duration / 2, duration - 2 - window)
    marks = tuple(_later_marks(decoder, max(0, start), window) for start in starts)
    return Identity(_head(decoder), duration, marks)


def part_of(whole: Identity, start: float | None, end: float | None) -> Identity:
    """Return the identity of a cue sheet's track, from that of its image."""
    if start is None:
        return whole
    return replace(
        whole,
        head=_hash(f"{whole.head} {start:.3f} {end or 0:.3f}".encode()),
        duration=max(0.0, min(end or whole.duration, whole.duration) - start),
    )


def hash_of(decoder: Decoder) -> bytes:
    """Return a hash of all of a file's encoded audio. It reads the whole file."""
    digest = blake2b(digest_size=16)
    for piece in decoder.payload(0, decoder.duration + 1):
        digest.update(piece)
    return digest.digest()


def _head(decoder: Decoder) -> int:
    """Hash the first chunks, up to one that has enough marks to show that the music has begun."""
    digest, data, marks = blake2b(), bytearray(), set()
    for piece in decoder.payload(0, decoder.duration):
        data += piece
        while len(data) >= _CHUNK_BYTES:
            digest.update(chunk := data[:_CHUNK_BYTES])
            marks.update(_marks(chunk).tolist())
            if len(marks) >= _HEAD_MARKS:
                return _hash(digest.digest())
            del data[:_CHUNK_BYTES]
    return _hash(digest.digest() + data)


def _later_marks(decoder: Decoder, start: float, seconds: float) -> frozenset[int]:
    """Return a window's smallest marks: windows that overlap well share some of them."""
    marks = _marks(b"".join(decoder.payload(start, start + seconds)))
    return frozenset(nsmallest(_LATER_MARKS, set(marks.tolist())))


def _marks(data: bytes | bytearray) -> NDArray[np.uint64]:
    values = np.frombuffer(data, np.uint8)
    triggers = np.flatnonzero(values[:-8] == _TRIGGER)
    following = values[triggers[:, None] + np.arange(1, 9)].view("<u8").ravel()
    marks: NDArray[np.uint64] = (following * _MIXER) >> np.uint64(32)
    return marks


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
