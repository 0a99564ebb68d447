"""Where tags, headers and blocks lie in a file: what FFmpeg does not take care of."""

import re
from collections.abc import Iterator

from segue.analysis.audio.paged import LARGEST_TAG_MEGABYTES, PagedFile

_APE_FOOTER, _ID3V1 = 32, 128  # Bytes.
_ADTS_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
_MP3_HEADER = re.compile(rb"(?:Xing|Info)....(....)|VBRI.{10}(....)", re.DOTALL)
_LONGEST_MP3_FRAME = 1441
# Its position in samples is 0, or -1 if no packet ends on it. The group counts its segments.
_OGG_HEADER_PAGE = re.compile(rb"OggS..(?:\x00{8}|\xff{8}).{12}(.)", re.DOTALL)
# The group is the number of the block's first sample. Flag 0x800 marks the first channels.
_WAVPACK_BLOCK = re.compile(rb"wvpk...\x00[\x02-\x10]\x04.{6}(....).{5}(.)", re.DOTALL)
_WAVPACK_SEARCH = 1 << 15


def past_giant_id3(file: PagedFile) -> PagedFile:
    """Leave out a leading tag that is too large to be worth holding in memory."""
    size = _id3_size(file)
    return file.part(size) if size > LARGEST_TAG_MEGABYTES * 1e6 else file


def past_id3(file: PagedFile) -> PagedFile:
    """Leave out all leading tags."""
    while size := _id3_size(file):
        file = file.part(size)
    return file


def _id3_size(file: PagedFile) -> int:
    header = file.at(0, 10)
    size = 10 + sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[:5:-1]))
    return size if header.startswith(b"ID3") and size < file.size else 0


def id3v1_tag(file: PagedFile) -> bytes:
    """Return the tag that ends a file, or nothing."""
    tail = file.at(file.size - _ID3V1 - 3, _ID3V1 + 3)
    return tail[3:] if tail[3:6] == b"TAG" and not tail.startswith(b"APETAGEX") else b""


def start_of_ape_tag(file: PagedFile) -> int | None:
    """Return where a closing APEv2 tag begins. FFmpeg would find false frames in its cover art."""
    offset = max(0, file.size - _APE_FOOTER - _ID3V1)
    tail = file.at(offset, file.size)
    if (footer := tail.find(b"APETAGEX")) < 0:
        return None
    size = int.from_bytes(tail[footer + 12 : footer + 16], "little")  # The footer counts in it.
    return max(0, offset + footer + _APE_FOOTER - size)


def flac_blocks(file: PagedFile) -> Iterator[tuple[int, int, int]]:
    """Yield the type, the start and the end of each block before a FLAC file's audio."""
    end, last = 4, file.at(0, 4) != b"fLaC"
    while not last and len(header := file.at(end, 4)) == 4:
        start, last = end + 4, header[0] > 0x7F
        end = start + int.from_bytes(header[1:])
        yield header[0] & 0x7F, start, end


def ogg_header_size(file: PagedFile) -> int:
    """Return the size of the pages before an Ogg file's audio, or 0 for any other file."""
    end = 0
    while page := _OGG_HEADER_PAGE.match(file.at(end, 27)):
        segments = page[1][0]
        end += 27 + segments + sum(file.at(end + 27, segments))
    return end


def audio_size(file: PagedFile) -> int:
    """Return the bytes of a bare stream, a FLAC file or an Ogg file, without tags and pictures."""
    file = past_id3(file)
    start = max((end for _, _, end in flac_blocks(file)), default=ogg_header_size(file))
    return max(0, (start_of_ape_tag(file) or file.size - len(id3v1_tag(file))) - start)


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
