"""From the values of a file's tags to the fields that the library keeps."""

import re

from segue.analysis.audio.tags.ratings import stars
from segue.analysis.audio.tags.values import Values, joined, split
from segue.tags import FileTags

_YEAR = r"(?<!\d)(?:1\d|20)\d\d"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FLAGS = dict.fromkeys(["1", "true", "yes"], True) | dict.fromkeys(["0", "false", "no"], False)
_LARGEST_COUNT = 9999
_LARGEST_GAIN = 64  # In dB.
_R128_TO_REPLAYGAIN = 5  # They aim at −23 and −18 LUFS.


def file_tags(*tags: Values) -> FileTags:
    """Return each field from the first tag that has it."""
    found = merged(*map(_fields, tags))
    stand_in = FileTags(artist=found.album_artist, artists=split(found.album_artist))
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


def _fields(values: Values) -> FileTags:
    credited = values.several("artist")
    artists = _listed_artists(values, joined(credited) or "") or credited
    # ID3's numbers without a name, like (255), are no genre.
    genres = [name for name in values.several("genre") if not re.fullmatch(r"\(\d+\)", name)]
    year = values.search("year", _YEAR)
    # Most taggers put a number in MOVEMENT, and some the name.
    misplaced = values.text("movement_number") or ""
    return FileTags(
        artist=joined(credited or artists),
        artists=artists,
        title=values.text("title"),
        album=values.text("album"),
        album_artist=joined(values.several("album_artist")),
        genre=joined(genres),
        genres=genres,
        year=int(year) if year else None,
        composer=joined(values.several("composer")),
        track_number=_count(values, "track_number"),
        disc_number=_count(values, "disc_number"),
        work=values.text("work"),
        movement=values.text("movement") or (misplaced if misplaced[:1].isalpha() else None),
        movement_number=_count(values, "movement_number"),
        artist_sort=joined(values.several("artist_sort")),
        album_artist_sort=joined(values.several("album_artist_sort")),
        compilation=_FLAGS.get((values.text("compilation") or "").lower()),
        musicbrainz_recording=values.search("musicbrainz_recording", _UUID),
        musicbrainz_album=values.search("musicbrainz_album", _UUID),
        bpm=values.number("bpm", 10, 1000),
        stars=stars(values),
        track_gain=_gain(values, "track_gain"),
        album_gain=_gain(values, "album_gain"),
    )


def _listed_artists(values: Values, credit: str) -> list[str]:
    """In ID3v2.3 Picard joins ARTISTS with slashes. The credit tells "A/B" from "AC/DC"."""
    artists = values.several("artists")
    if len(artists) == 1 and artists[0] not in credit:
        parts = split(artists[0].replace("/", ";"))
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
