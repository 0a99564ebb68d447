"""From the names and values of a file's tags to the fields that the library keeps.

No value, however odd, is an error.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from segue.text import encoding_of, one_line
from segue.track import FileTags, values_in

# What taggers call each value, best name first. It follows MusicBrainz Picard's tag mapping.
# Plain words are Vorbis comments, APEv2 items, ID3's TXXX frames, MP4's free-form atoms, the
# commands of cue sheets, and FFmpeg's own names. Then come ID3 frames, MP4 atoms, ASF attributes
# and those RIFF INFO chunks that FFmpeg does not rename.

_SPELLINGS = {
    "artist": "artist TPE1 ©ART Author performer",
    "artists": "artists WM/ARTISTS",
    "title": "title TIT2 ©nam",
    "album": "album TALB ©alb WM/AlbumTitle",
    "album_artist": "album_artist TPE2 aART WM/AlbumArtist",
    "genre": "genre TCON ©gen WM/Genre",
    "year": """original_date original_year TDOR TORY WM/OriginalReleaseTime WM/OriginalReleaseYear
        date year TDRC TYER ©day WM/Year release_date date_released TDRL date_recorded""",
    "composer": "composer TCOM ©wrt WM/Composer IMUS songwriter",
    "track_number": "track_number track TRCK trkn WM/TrackNumber",
    "disc_number": "disc_number disc TPOS disk WM/PartOfSet",
    "work": "work ©wrk WM/Work",
    "movement": "movement_name MVNM ©mvn",
    "movement_number": "movement_number movement MVIN ©mvi",
    "artist_sort": "artist_sort TSOP soar WM/ArtistSortOrder sort_artist",
    "album_artist_sort": "album_artist_sort TSO2 soaa WM/AlbumArtistSortOrder sort_album_artist",
    "compilation": "compilation TCMP cpil WM/IsCompilation",
    "musicbrainz_recording": "musicbrainz_track_id",
    "musicbrainz_album": "musicbrainz_album_id",
    "bpm": "bpm TBPM tmpo WM/BeatsPerMinute IBPM",
    "rating_of_1": "FMPS_rating",
    "rating_of_255": "POPM",
    "rating_of_99": "WM/SharedUserRating",
    "rating": "rating rate",
    "track_gain": "replaygain_track_gain",
    "album_gain": "replaygain_album_gain",
    "r128_track_gain": "R128_track_gain",
    "r128_album_gain": "R128_album_gain",
}
_SEPARATORS = str.maketrans("", "", " _-/")


def plain(name: str) -> str:
    """Return a name without the case and the separators that taggers disagree on."""
    return name.lower().translate(_SEPARATORS)


NAMES = {value: [plain(name) for name in names.split()] for value, names in _SPELLINGS.items()}
KNOWN = frozenset(name for names in NAMES.values() for name in names)

LONGEST_TAG = 1000
MOST_VALUES = 100

Pairs: TypeAlias = Iterable[tuple[str, str]]
"""Names and text as a file holds them. A name may come several times.

Bytes in no stated encoding, or not in the stated one, come as surrogates.
"""

_BYTE = re.compile("[\udc80-\udcff]")
_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+))\s*(?:dB|BPM|AUDIO|(?:/|of).*)?", re.I)

_YEAR = r"(?<!\d)(?:1\d|20)\d\d"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FLAGS = dict.fromkeys(["1", "true", "yes"], True) | dict.fromkeys(["0", "false", "no"], False)
_LARGEST_COUNT = 9999
_LARGEST_GAIN = 64  # In dB.
_R128_TO_REPLAYGAIN = 5  # They aim at −23 and −18 LUFS.

# Ratings by the top of their scale. Windows reads each range as a whole star; they begin here.
_RANGES = {255: (1, 32, 96, 160, 224), 99: (1, 13, 38, 63, 87)}
# Exact values mean otherwise: even steps from Picard, and half stars from MusicBee.
_EXACT: dict[int, dict[float, float]] = {
    255: {51: 1, 102: 2, 153: 3, 204: 4, 13: 0.5, 54: 1.5, 118: 2.5, 186: 3.5, 242: 4.5},
    99: {19: 1, 39: 2, 59: 3, 79: 4},
}


class Values:
    """The values of one tag, as clean text and as numbers.

    Look-ups take a key of `NAMES`, and try each of its names in turn.
    """

    def __init__(self, pairs: Pairs, code_page: str = "") -> None:
        known = [
            (name, text[:LONGEST_TAG])
            for spelling, texts in pairs
            if (name := plain(spelling)) in KNOWN
            for text in texts.split("\0", MOST_VALUES)
        ]
        texts = recoded([text for _, text in known], code_page)
        self._texts: dict[str, list[str]] = {}
        for (name, _), text in zip(known, texts, strict=True):
            self._texts.setdefault(name, []).append(text)

    def text(self, key: str) -> str | None:
        """Return all the values under the first name that has any. A title may have several."""
        return next(filter(None, self._text_by_name(key)), None)

    def several(self, key: str) -> list[str]:
        """Return the people or genres under the first name that has any."""
        return next(filter(None, map(_split, self._text_by_name(key))), [])

    def number(self, key: str, least: float, most: float) -> float | None:
        """Return the first number within bounds. It may have a unit or a total, as in 3/12."""
        matches = filter(None, map(_NUMBER.fullmatch, self._each(key)))
        numbers = (float(match[1].replace(",", ".")) for match in matches)
        return next((number for number in numbers if least <= number <= most), None)

    def search(self, key: str, pattern: str) -> str | None:
        """Return the first match of a pattern, in lower case."""
        matches = (re.search(pattern, text.lower()) for text in self._each(key))
        return next((match[0] for match in matches if match), None)

    def _text_by_name(self, key: str) -> Iterator[str | None]:
        return (_joined(map(_clean, texts)) for texts in self._under(key))

    def _each(self, key: str) -> Iterator[str]:
        return (_clean(text) for texts in self._under(key) for text in texts)

    def _under(self, key: str) -> Iterator[list[str]]:
        return (self._texts[name][:MOST_VALUES] for name in NAMES[key] if name in self._texts)


def file_tags(*tags: Values) -> FileTags:
    """Return each field from the first tag that has it."""
    found = merged(*map(_fields, tags))
    stand_in = FileTags(artist=found.album_artist, artists=_split(found.album_artist))
    return merged(found, stand_in)


def merged(*tags: FileTags) -> FileTags:
    """Return each field from the first that has it. A gain of 0 and a false flag count."""
    known = {
        name: value
        for each in reversed(tags)
        for name, value in vars(each).items()
        if value not in (None, [])
    }
    return FileTags(**known)


def recoded(texts: list[str], code_page: str) -> list[str]:
    """Read the bytes that came as surrogates. Together they show their encoding better."""
    raw = {text: text.encode(errors="surrogateescape") for text in texts if _BYTE.search(text)}
    encoding = encoding_of(b"\n".join(raw.values()), code_page)
    # ID3v1 may end a text in the middle of a character.
    read = {text: data.decode(encoding, "replace").rstrip("\ufffd") for text, data in raw.items()}
    return [read.get(text, text) for text in texts]


def _fields(values: Values) -> FileTags:
    credited = values.several("artist")
    artists = _listed_artists(values, _joined(credited) or "") or credited
    # ID3's numbers without a name, like (255), are no genre.
    genres = [name for name in values.several("genre") if not re.fullmatch(r"\(\d+\)", name)]
    year = values.search("year", _YEAR)
    # Most taggers put a number in MOVEMENT, and some the name.
    misplaced = values.text("movement_number") or ""
    return FileTags(
        artist=_joined(credited or artists),
        artists=artists,
        title=values.text("title"),
        album=values.text("album"),
        album_artist=_joined(values.several("album_artist")),
        genre=_joined(genres),
        genres=genres,
        year=int(year) if year else None,
        composer=_joined(values.several("composer")),
        track_number=_count(values, "track_number"),
        disc_number=_count(values, "disc_number"),
        work=values.text("work"),
        movement=values.text("movement") or (misplaced if misplaced[:1].isalpha() else None),
        movement_number=_count(values, "movement_number"),
        artist_sort=_joined(values.several("artist_sort")),
        album_artist_sort=_joined(values.several("album_artist_sort")),
        compilation=_FLAGS.get((values.text("compilation") or "").lower()),
        musicbrainz_recording=values.search("musicbrainz_recording", _UUID),
        musicbrainz_album=values.search("musicbrainz_album", _UUID),
        bpm=values.number("bpm", 10, 1000),
        stars=_stars(values),
        track_gain=_gain(values, "track_gain"),
        album_gain=_gain(values, "album_gain"),
    )


def _listed_artists(values: Values, credit: str) -> list[str]:
    """Return the values of ARTISTS.

    In ID3v2.3 Picard joins them with slashes. The credit tells "A/B" from "AC/DC".
    """
    artists = values.several("artists")
    if len(artists) == 1 and artists[0] not in credit:
        parts = _split(artists[0].replace("/", ";"))
        if all(part in credit for part in parts):
            return parts
    return artists


def _count(values: Values, key: str) -> int | None:
    number = values.number(key, 1, _LARGEST_COUNT)
    return int(number) if number else None


def _gain(values: Values, key: str) -> float | None:
    # Opus counts in 1/256 dB (RFC 7845, section 5.2.1).
    steps = values.number(f"r128_{key}", -256 * _LARGEST_GAIN, 256 * _LARGEST_GAIN)
    if steps is not None:
        return steps / 256 + _R128_TO_REPLAYGAIN
    return values.number(key, -_LARGEST_GAIN, _LARGEST_GAIN)


def _stars(values: Values) -> float | None:
    """Return stars, from the scales that players save ratings in. In each, 0 means unrated."""
    if share := values.number("rating_of_1", 0.01, 1):
        return round(5 * share, 2)
    for top, ranges in _RANGES.items():
        if rating := values.number(f"rating_of_{top}", 1, top):
            return float(_EXACT[top].get(rating) or bisect_right(ranges, rating))
    if rating := values.number("rating", 0.01, 100):  # A share, stars or a percentage.
        return round(rating * 5 if rating < 1 else rating if rating <= 5 else rating / 20, 2)
    return None


def _joined(values: Iterable[str]) -> str | None:
    """Return one text that holds each value once."""
    return "; ".join(dict.fromkeys(filter(None, values)))[:LONGEST_TAG].rstrip() or None


def _split(text: str | None) -> list[str]:
    """Return as many values as `_joined` has room for. Slashes and commas are part of a name."""
    values = values_in(text)[:MOST_VALUES]
    return [value for value in (_joined(values) or "").rstrip(";").split("; ") if value]


def _clean(value: str) -> str:
    return one_line(value[:LONGEST_TAG]).replace("\ufeff", "").strip()
