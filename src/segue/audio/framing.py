"""The few facts about file formats that FFmpeg does not take care of."""

import re

from segue.audio.paged import PagedFile

LARGEST_ID3_MEGABYTES = 64

_APE_FOOTER, _ID3V1 = 32, 128  # Bytes.
_ADTS_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
_MP3_HEADER = re.compile(rb"(?:Xing|Info)....(....)|VBRI.{10}(....)", re.DOTALL)
_LONGEST_MP3_FRAME = 1441
# The group is the number of the block's first sample. Flag 0x800 marks the first channels.
_WAVPACK_BLOCK = re.compile(rb"wvpk...\x00[\x02-\x10]\x04.{6}(....).{5}(.)", re.DOTALL)
_WAVPACK_SEARCH = 1 << 15


def past_giant_id3(file: PagedFile) -> PagedFile:
    """Leave out a leading tag that is too large to be worth holding in memory."""
    header = file.at(0, 10)
    size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[:5:-1]))
    giant = header.startswith(b"ID3") and LARGEST_ID3_MEGABYTES * 1e6 < size < file.size
    return file.part(10 + size) if giant else file


def start_of_ape_tag(file: PagedFile) -> int | None:
    """FFmpeg would find false frames in the cover art of a tag after a bare stream."""
    offset = max(0, file.size - _APE_FOOTER - _ID3V1)
    tail = file.at(offset, file.size)
    if (footer := tail.find(b"APETAGEX")) < 0:
        return None
    size = int.from_bytes(tail[footer + 12 : footer + 16], "little")  # The footer counts in it.
    return max(0, offset + footer + _APE_FOOTER - size)


def counted_mp3_frames(file: PagedFile, first_frame: int) -> int:
    """Return the number of frames that a header before the first one claims, or 0."""
    header = _MP3_HEADER.search(file.at(first_frame - _LONGEST_MP3_FRAME, _LONGEST_MP3_FRAME))
    return int.from_bytes(header[1] or header[2]) if header else 0


def adts_seconds(frame: bytes) -> float:
    """Return the length of a frame of bare AAC. FFmpeg would go by the first frame's rate."""
    if len(frame) < 7 or frame[0] != 0xFF or (rate := frame[2] >> 2 & 15) >= len(_ADTS_RATES):
        return 0.0
    return 1024 * (1 + (frame[6] & 3)) / _ADTS_RATES[rate]


def outgrows_its_header(wave: PagedFile) -> bool:
    """Whether samples go on after a WAV's data chunk, as when a recorder was cut off."""
    position = 12
    while len(chunk := wave.at(position, 8)) == 8 and chunk[:4].isascii() and chunk[0]:
        size = int.from_bytes(chunk[4:], "little")
        position += 8 + size + size % 2
        if chunk[:4] == b"data":
            following = wave.at(position - 1, 5)  # Some writers leave out the padding byte.
            return wave.size - position > 1 << 16 and not re.search(rb"[A-Za-z0-9_ ]{3}", following)
    return False


def wavpack_block_before(file: PagedFile, sample: int, samples: int) -> int:
    """Return where a block starts, shortly before a sample.

    WavPack has no index, so FFmpeg would read all that comes before, and stop at any damage.
    """
    low, high = (0, 0), (file.size, max(samples, sample + 1))  # Byte offsets, sample numbers.
    for _ in range(8):
        share = (sample - low[1]) / (high[1] - low[1])
        guess = low[0] + int(share * (high[0] - low[0])) - 2 * _WAVPACK_SEARCH
        if guess <= low[0]:
            break
        block = next_wavpack_block(file, guess, high[0])
        if block and block[1] <= sample:
            low = block
        else:
            high = guess, max(sample + 1, block[1] if block else 0)
    return low[0]


def next_wavpack_block(file: PagedFile, start: int, end: int) -> tuple[int, int] | None:
    """Return the offset and the first sample's number of the first block between two offsets."""
    for offset in range(start, end, _WAVPACK_SEARCH):
        for block in _WAVPACK_BLOCK.finditer(file.at(offset, _WAVPACK_SEARCH + 32)):
            if block[2][0] & 0x08:
                return offset + block.start(), int.from_bytes(block[1], "little")
    return None
