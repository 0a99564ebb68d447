"""When two tags name the same artist, album, song or genre."""

import re
from functools import lru_cache
from pathlib import Path

from segue.tags import Tags
from segue.text import words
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
_SAME_TAKE = r"(?i)\b(?:remaster\w*|album version|lp version|explicit|bonus|feat|ft)\b"
_OTHER_TAKE = r"\b(?:live|remix|mix|edit|version|acoustic|demo|instrumental|karaoke|mono|take)\b"
_DISC = "cd|disc|disk|disque|disco"
_SPELLINGS = {"hiphop": "hip hop", "rnb": "r b", "dnb": "drum bass", "triphop": "trip hop"}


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


def album_key(tags: Tags, path: Path) -> str | None:
    """Return what tells an album from others, even from others of the same title."""
    title = plain(tags.album or "")
    if title in _PLACEHOLDERS:
        return None
    if tags.album_artist:
        return f"{title}\0{plain(tags.album_artist)}"
    folder = path.parent
    is_disc = re.match(rf"(?i)(?:{_DISC})[\W_]*\d", folder.name)
    return f"{title}\0{folder.parent if is_disc else folder}"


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
    asides = re.split(_ASIDE, track.title or "")[1:]
    return plain(" ".join(aside for aside in asides if not re.search(_SAME_TAKE, aside)))


def piece(track: Track) -> str | None:
    """Like `song`, but an aside that names no version is kept: a movement, or a part."""
    name, aside = song(track), version(track)
    return f"{name}\0{aside}" if name and aside and not re.search(_OTHER_TAKE, aside) else name


@lru_cache(4096)
def genre_words(tag: str) -> str:
    """Return a genre in a form that "Hip-Hop" and "hiphop" share, as do "R&B" and "R'n'B"."""
    kept = [_SPELLINGS.get(word, word) for word in words(tag) if word not in ("and", "n")]
    return " ".join(kept)


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the words of `phrase` come in `text`, whole and together."""
    return bool(phrase) and f" {phrase} " in f" {text} "
