"""When two names mean the same artist, album, song, genre, station or playlist."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from segue.errors import InputError
from segue.text import one_line, words
from segue.track import Track

_PLACEHOLDERS = {
    *("", "unknown", "unknown artist", "no artist", "artist", "none", "n a", "untitled"),
    *("various", "various artists", "various artist", "va", "v a", "unknown album", "album"),
    *("verschiedene interpreten", "unbekannter interpret", "artistes divers", "artiste inconnu"),
    *("varios artistas", "artista desconocido", "artisti vari", "artista sconosciuto"),
}
# Not "&" or a comma, which are as often part of one name.
_GUESTS = r"(?i);|\s/\s|[\s(\[](?:feat|ft|featuring|vs)\b\.?"
_ASIDE = r"[(\[]|\s[-–]\s"
# These two are matched against plain words.
_SAME_TAKE = re.compile(
    r"\b(?:(?:remaster\w*|album|lp|original|explicit|dirty|stereo|deluxe)(?: version| mix)?"
    r"|bonus|feat|ft|featuring)\b"
)
_OTHER_TAKE = re.compile(
    r"\b(?:live|unplugged|acoustic|demo|session|rehearsal|(?:out)?take|alternate|alternative"
    r"|instrumentals?|inst|instr|karaoke|playback|backing|off vocal|a? ?cap+el+a"
    r"|clean|censored|edited|edit|radio|extended|remix|rmx|mix|dub|mono|version)\b"
)
_DISC = "cd|disc|disk|disque|disco"
# "Best of Disco 80" is no Spanish disc.
_DISC_ENDING = (
    r"(?i)[\s(\[,:_-]*(?<![a-z])(?!(?<=\w )disco|disco ?\d\d)"
    rf"(?:{_DISC})[\s._#-]*\d\d?(?!\d).*"
)
_SPELLINGS = {"hiphop": "hip hop", "rnb": "r b", "dnb": "drum bass", "triphop": "trip hop"}

LONGEST_NAME = 100


@lru_cache(4096)
def plain(name: str) -> str:
    """Return a name without case, accents, punctuation, "the" or "and"."""
    kept = [word for word in words(name) if word not in ("the", "and")]
    return " ".join(kept) or name.strip().casefold()


def credited(tag: str | None) -> list[str]:
    """Return each artist that a tag credits."""
    if len(parts := re.split(_GUESTS, tag or "")) == 1:
        return [tag] if tag else []
    return [name for part in parts if (name := part.strip(" ()[]"))]


@lru_cache(4096)
def performers(tag: str | None) -> frozenset[str]:
    """Return an artist tag as a whole, and each artist that it credits, in plain form."""
    return frozenset(map(plain, [tag, *credited(tag)])) if tag else frozenset()


def artists(track: Track) -> frozenset[str]:
    """Return who plays a track, less such placeholders as "Unknown" and "Various Artists"."""
    return performers(track.artist).union(*map(performers, track.artists)) - _PLACEHOLDERS


def is_composer(key: str, composer: str) -> bool:
    """Whether a plain name is a composer's surname, or their whole name in any order."""
    name = re.sub(r"[(\[].*|,? \b(?:I{1,3}|[JS]r|the (?:Elder|Younger))\b\.?$", "", composer)
    parts = re.split("[/&,]", name)
    is_inverted = len(parts) == 2 and "," in name and len(parts[0].split()) == 1
    surnames = {plain(part).rpartition(" ")[2] for part in (parts[:1] if is_inverted else parts)}
    return key in surnames or sorted(key.split()) == sorted(plain(name).split())


@lru_cache(4096)
def lead_artist(tag: str | None) -> str | None:
    """Return the first artist that a tag credits, in plain form, unless it is a placeholder."""
    name = plain(re.split(_GUESTS, tag or "")[0])
    return None if name in _PLACEHOLDERS else name


@lru_cache(4096)
def without_disc(name: str) -> str:
    """Return an album's title or folder without such an ending as "(Disc 2)"."""
    return re.sub(_DISC_ENDING, "", name)


def disc_in(name: str) -> int | None:
    """Return the number in such an ending."""
    number = re.search(r"\d+", name[len(without_disc(name)) :])
    return int(number[0]) if number else None


@lru_cache(4096)
def album_title(tag: str | None) -> str | None:
    """Return what all discs and spellings of a title share, unless it is a placeholder."""
    title = plain(without_disc(tag or "") or tag or "")
    return None if title in _PLACEHOLDERS else title


def album_folder(path: Path) -> str:
    """Return what the folders of all discs of an album share."""
    above, name = os.path.split(os.path.dirname(path))
    return os.path.join(above, without_disc(name)).rstrip(os.sep)


def album_key(track: Track) -> str | None:
    """Return what tells an album from others of its title, as far as one track shows it."""
    if not (title := album_title(track.album)):
        return None
    owner = plain(track.album_artist) if track.album_artist else album_folder(track.path)
    return f"{title}\0{owner}"


def is_numbering(name: str) -> bool:
    """Whether a name in lower case is no more than "cd1", "track 07" or "01 03"."""
    return bool(re.fullmatch(rf"(?:{_DISC}|track|audio|title|side|vol|\d| )*", name))


def song(track: Track) -> str | None:
    """Return what all versions of a song share: its artist, and its title before any aside."""
    if not track.artist or not track.title or not artists(track):
        return None
    return _song(track.artist, track.title)


@lru_cache(4096)
def _song(artist: str, title: str) -> str:
    return f"{plain(re.split(_GUESTS, artist)[0])}\0{plain(re.split(_ASIDE, title)[0] or title)}"


def version(track: Track) -> str:
    """Return a title's asides, such as "live", less those that a mere reissue adds."""
    asides = map(plain, re.split(_ASIDE, track.title or "")[1:])
    return " ".join(aside for aside in asides if _takes(aside) or not _SAME_TAKE.search(aside))


def are_other_versions(a: Track, b: Track) -> bool:
    """Whether their titles differ in a word such as "live" or "clean". A number says nothing."""
    if any(is_numbering(plain(track.title or track.path.stem)) for track in (a, b)):
        return False
    # A file's name may hold the artist, as in "Hello - Little Mix".
    credits = plain(f"{a.artist or ''} {b.artist or ''}") if not (a.title and b.title) else ""
    return bool((_takes(_version_text(a)) ^ _takes(_version_text(b))) - _takes(credits))


def edition(track: Track) -> frozenset[str]:
    """Return the words of an album or its folder that may mark other recordings of its songs."""
    return _takes(plain(f"{track.album or ''} {track.path.parent.name}"))


def real_title(track: Track) -> str | None:
    """Return a title in plain form, unless it is a ripper's "Track 01" or the like."""
    title = plain(track.title or "")
    return None if is_numbering(title) or title in _PLACEHOLDERS else title


def likeness(a: Track, b: Track) -> float:
    """Return how alike two tracks are named and filed, from 0 to 1."""
    from difflib import SequenceMatcher

    ours, theirs = (f"{it.name} {it.album} {it.path.parent / it.path.stem}" for it in (a, b))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def _version_text(track: Track) -> str:
    """Return the title, or else a file name's brackets and last word: "Take That" is no take."""
    stem = track.path.stem
    return plain(track.title or " ".join([*re.findall(r"[(\[].*", stem), *words(stem)[-1:]]))


def _takes(text: str) -> frozenset[str]:
    found = frozenset(_OTHER_TAKE.findall(_SAME_TAKE.sub("", text)))
    return found - {"version"} or found  # "Live Version" says no more than "Live".


def piece(track: Track) -> str | None:
    """Like `song`, but an aside that names no version is kept: a movement, or a part."""
    name, aside = song(track), version(track)
    return f"{name}\0{aside}" if name and aside and not _takes(aside) else name


@lru_cache(4096)
def genre_words(tag: str) -> str:
    """Return a genre in a form that "Hip-Hop" and "hiphop" share, as do "R&B" and "R'n'B"."""
    kept = [_SPELLINGS.get(word, word) for word in words(tag) if word not in ("and", "n")]
    return " ".join(kept)


def near_names(key: str, names: Mapping[str, str], most: int = 3) -> list[str]:
    """Return the names whose keys hold a key as a phrase, or else are spelled nearly like it."""
    from difflib import get_close_matches

    holding = sorted((other for other in names if has_phrase(other, key)), key=len)
    return [names[other] for other in holding[:most] or get_close_matches(key, names, most, 0.7)]


def did_you_mean(names: Sequence[str]) -> str:
    """Return a question to follow a sentence, or nothing."""
    choices = " or ".join(f'"{name}"' for name in names)
    return f" Did you mean {choices}?" if names else ""


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the words of `phrase` come in `text`, whole and together."""
    return bool(phrase) and f" {phrase} " in f" {text} "


def folded(name: str) -> str:
    """Return what all spellings of a station's or a playlist's name share."""
    return _tidy(name).casefold()


def checked(name: str, kind: str) -> str:
    """Return a station's or a playlist's name as it is kept, or refuse it."""
    if not 0 < len(_tidy(name)) <= LONGEST_NAME:
        raise InputError(f"A {kind}'s name must have 1 to {LONGEST_NAME} characters.")
    return _tidy(name)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(one_line(name).split()))
