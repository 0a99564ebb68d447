"""Text on its way in from users' files, and on its way out to terminals and playlists."""

import os
import re
import stat
import unicodedata
from pathlib import Path

from segue.errors import InputError

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_SURROGATES = re.compile(r"[\ud800-\udfff]")
_UNSPACED_SCRIPTS = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")
# Letters that Unicode does not split into a base and an accent, and marks that people leave out.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("'\u2019", "")
)


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16 or the legacy code page in $SEGUE_ENCODING (Windows-1252 if unset)."""
    from charset_normalizer import from_bytes

    # Left to guess among all encodings, the library misreads short texts.
    encodings = ["utf_8", "utf_16", os.environ.get("SEGUE_ENCODING", "cp1252")]
    matches = from_bytes(data, cp_isolation=encodings, threshold=100)
    match = max(matches, key=lambda match: match.multi_byte_usage, default=None)
    if match is None:
        raise InputError(f"it is not in UTF-8, UTF-16 or {encodings[-1]} (see SEGUE_ENCODING)")
    return str(match)


def read_text(path: Path, *, megabytes: int) -> str:
    """Return the text of a file that a user wrote, if it is no larger than the limit."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is not a regular file")
        if status.st_size > megabytes * 1_000_000:
            raise InputError(f"it is larger than the limit of {megabytes} MB")
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error


def one_line(text: object) -> str:
    """Return text that cannot break a line, steer a terminal or fail to encode."""
    return _SURROGATES.sub("\ufffd", _CONTROLS.sub(" ", str(text)))


def words(text: str) -> list[str]:
    """Split text into words for searching, without case, accents or punctuation."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
        text = _UNSPACED_SCRIPTS.sub(r" \1 ", text)
    return re.findall(r"[^\W_]+", text.casefold().translate(_PLAIN))


def clock(seconds: float) -> str:
    """Return a time as m:ss, or as h:mm:ss from an hour up."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def count(number: int, noun: str) -> str:
    """Return "1 track" or "2,000 tracks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
