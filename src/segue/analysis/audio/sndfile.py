"""Decoding with libsndfile, for the playable files that FFmpeg refuses."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import soundfile

from segue.analysis.audio.decoder import BLOCK, Block
from segue.analysis.audio.framing import audio_size
from segue.analysis.audio.paged import PagedFile
from segue.errors import AudioError

# FFmpeg's names for libsndfile's subtypes, where they differ by more than case.
_CODECS = {
    "PCM_16": "pcm_s16{order}",
    "PCM_24": "pcm_s24{order}",
    "PCM_32": "pcm_s32{order}",
    "FLOAT": "pcm_f32{order}",
    "DOUBLE": "pcm_f64{order}",
    "ULAW": "pcm_mulaw",
    "ALAW": "pcm_alaw",
    "IMA_ADPCM": "adpcm_ima_wav",
    "MS_ADPCM": "adpcm_ms",
    "GSM610": "gsm_ms",
    "G721_32": "adpcm_g726le",
    "G723_24": "adpcm_g726le",
    "G723_40": "adpcm_g726le",
    "MPEG_LAYER_I": "mp1",
    "MPEG_LAYER_II": "mp2",
    "MPEG_LAYER_III": "mp3",
} | {f"ALAC_{bits}": "alac" for bits in (16, 20, 24, 32)}
_BIG_ENDIAN_FORMATS = {"AIFF", "AU", "AVR", "CAF", "HTK", "PAF", "PVF", "SD2", "SVX"}


class SndfileDecoder:
    """A `Decoder` that reads with libsndfile."""

    def __init__(self, path: Path, file: PagedFile) -> None:
        self.file = file
        try:
            # Given a name, libsndfile would go by its extension.
            descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            self._sound = soundfile.SoundFile(descriptor)
        except soundfile.SoundFileError as error:
            raise AudioError("it is not audio in any known format") from error
        self.codec = _codec(self._sound)
        self.unscaled = self._sound.subtype in ("FLOAT", "DOUBLE")
        self.metadata = self._sound.copy_metadata()
        self.duration = self._sound.frames / self._sound.samplerate

    def bitrate(self) -> int | None:
        if bits := re.match(r"pcm_[suf](\d+)", self.codec):
            return int(int(bits[1]) * self._sound.channels * self._sound.samplerate)
        return round(8 * audio_size(self.file) / self.duration) or None

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        rate = self._sound.samplerate
        first, last = (round(max(0, min(time, self.duration)) * rate) for time in (start, end))
        try:
            self._sound.seek(first)
            for position in range(first, last, BLOCK):
                samples = self._sound.read(min(BLOCK, last - position), "float32", always_2d=True)
                if not len(samples):
                    return
                yield Block(samples.T, rate)
        except soundfile.SoundFileError:
            return  # Damaged: what came before still counts.

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        # libsndfile shows no packets. Coarse samples hide the last bits, where decoders differ.
        for block in self.blocks(start, end):
            yield (block.samples[0].clip(-1, 1) * 2047).astype("<i2").tobytes()

    def close(self) -> None:
        self._sound.close()


def _codec(sound: soundfile.SoundFile) -> str:
    if sound.format == "FLAC":
        return "flac"
    big = sound.endian == "BIG" or (sound.endian == "FILE" and sound.format in _BIG_ENDIAN_FORMATS)
    return _CODECS.get(sound.subtype, str(sound.subtype).lower()).format(
        order="be" if big else "le"
    )
