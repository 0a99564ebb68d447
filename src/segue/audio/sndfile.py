"""Decoding with libsndfile, for the playable files that FFmpeg refuses."""

import os
from collections.abc import Iterator
from pathlib import Path

import soundfile

from segue.audio.decoder import BLOCK, Block
from segue.errors import AudioError


class SndfileDecoder:
    def __init__(self, path: Path) -> None:
        try:
            # Given a name, libsndfile would go by its extension.
            descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            self._file = soundfile.SoundFile(descriptor)
        except soundfile.SoundFileError as error:
            raise AudioError("it is not audio in any known format") from error
        self.codec = self._file.subtype.lower()
        self.unscaled = self.codec in ("float", "double")
        self.metadata = self._file.copy_metadata()
        self.duration = self._file.frames / self._file.samplerate

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        rate = self._file.samplerate
        first, last = (round(max(0, min(time, self.duration)) * rate) for time in (start, end))
        try:
            self._file.seek(first)
            for position in range(first, last, BLOCK):
                samples = self._file.read(min(BLOCK, last - position), "float32", always_2d=True)
                if not len(samples):
                    return
                yield Block(samples.T, rate)
        except soundfile.SoundFileError:
            return  # Damaged: what came before still counts.

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        # libsndfile shows no packets. Coarse samples hide the last bits, where decoders differ.
        for samples, _ in self.blocks(start, end):
            yield (samples[0].clip(-1, 1) * 2047).astype("<i2").tobytes()

    def close(self) -> None:
        self._file.close()
