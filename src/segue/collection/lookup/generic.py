"""Names of files and folders that do not say whose music is in them."""

from segue.names import is_numbering
from segue.text import words

_ANY_ARTISTS = frozenset(
    words(
        """the a of and in at on my new other misc very all various artist artists unknown untitled
        live concert unplugged acoustic greatest hits best essential ultimate definitive complete
        gold platinum collection anthology compilation compilations single singles album albums ep
        eps lp demo demos remix remixes mix mixes rarities b sides bonus extra extras deluxe edition
        remaster remastered session sessions studio unreleased bootleg bootlegs soundtrack ost
        original christmas self titled discography song songs tracks hidden intro introduction outro
        interlude skit overture prelude finale reprise instrumental volume part pt chapter i ii iii
        iv v one two three flac mp3 aac ogg opus grandes exitos en ao vivo titel piste pista traccia
        faixa лучшее лучшие песни концерт сборник диск дорожка трек 精选集 精選 曲目"""
    )
)
_PLACES = frozenset(
    words(
        """my old new all itunes media library audio files download downloads backup backups desktop
        documents sdcard storage mnt share nas data lossless lossy rip rips flac mp3 mp3s music
        musik musica musique muziek muzyka моя музыка 音乐 音樂 音楽 음악"""
    )
)


def is_generic(name: str) -> bool:
    """Whether any artist might have it, as with "CD1", "Greatest Hits" or "01 Intro"."""
    return all(word in _ANY_ARTISTS or is_numbering(word) for word in words(name))


def is_disc(folder: str) -> bool:
    """Whether it is like "CD1" or "2". A longer number, such as 1989, may be a name."""
    name = " ".join(words(folder))
    return is_numbering(name) and not (name.isdecimal() and len(name) > 2)


def holds_music(folder: str) -> bool:
    """Whether it is named like a drive or a place for music, and not like an artist."""
    named = {word for word in words(folder) if not word.isdecimal()}
    return folder.endswith(":") or (bool(named) and named <= _PLACES)
