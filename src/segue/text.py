"""Text on its way in from users' files, and on its way out to terminals and playlists."""

import codecs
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

_UNICODE = "utf-8", "utf-8-sig", "utf-16"
_CODE_PAGES = "cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"
_WESTERN_ODDS = 5
"""With one accent to go by, chardet finds "Città" about as likely in Russian."""


def chosen_code_page() -> str:
    """Return Python's name for the encoding in $SEGUE_ENCODING, or "" if there is none."""
    if not (name := os.environ.get("SEGUE_ENCODING", "").strip()):
        return ""
    try:
        is_code_page = b"Az 09\n".decode(name) == "Az 09\n"
    except (LookupError, ValueError):
        is_code_page = False
    if not is_code_page:
        raise InputError(f"SEGUE_ENCODING is {name!r}, not a code page such as cp1251 or gbk.")
    return codecs.lookup(name).name


def encoding_of(data: bytes, code_page: str | None = None) -> str:
    """Return the name of the codec that reads some text.

    Text that is not Unicode is in `code_page`: by default the user's, or else the one that fits
    best. Pass "" to ignore the user's.
    """
    code_page = chosen_code_page() if code_page is None else code_page
    if data.isascii():
        return "utf-8"  # Spares most commands the import.
    import chardet

    # Thousands of plain paths would drown a few names.
    lines = b"".join(line for line in data.splitlines(keepends=True) if not line.isascii())
    guesses = chardet.detect_all(
        lines + b"\n",
        ignore_threshold=True,
        max_bytes=len(lines) + 1,
        include_encodings=[*_UNICODE, *(() if code_page else _CODE_PAGES)],
        no_match_encoding=None,
        compat_names=False,
    )
    best = max(
        guesses, key=lambda it: it["confidence"] * _WESTERN_ODDS ** (it["encoding"] == "cp1252")
    )
    return best["encoding"] or code_page or "cp1252"


def decode(data: bytes, code_page: str | None = None) -> str:
    """Return the text in some bytes. `encoding_of` describes `code_page`."""
    encoding = encoding_of(data, code_page)
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise InputError(
            f"it is not in UTF-8, UTF-16 or {encoding} (see SEGUE_ENCODING)"
        ) from error


def read_text(path: Path, *, megabytes: int, code_page: str | None = None) -> str:
    """Return the text of a file that a user wrote, if it is no larger than the limit."""
    code_page = chosen_code_page() if code_page is None else code_page
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is not a regular file")
        if status.st_size > megabytes * 1_000_000:
            raise InputError(f"it is larger than the limit of {megabytes} MB")
        return decode(path.read_bytes(), code_page)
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
