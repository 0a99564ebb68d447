"""Reading the tags of a file that has not changed must not spoil those that are stored.

Format 1 did not record the code page that a file was read under, and it may be one that cannot be
found from the text. Once the user names one, it is recorded and this is not needed.
"""

from dataclasses import replace

from segue.text import words
from segue.track import FileTags, Tags, values_in

_TEXTS = "artist", "title", "album", "album_artist", "genre", "composer"
_ONLY_IN_FILE_TAGS = dict.fromkeys(["work", "movement", "artist_sort", "album_artist_sort"])


def reconciled(new: FileTags, old: Tags) -> FileTags:
    """Return the new tags, with the old text if they have lost any that was not Western."""
    if not any(_is_lost(getattr(old, name), getattr(new, name)) for name in _TEXTS):
        return new
    texts = {name: getattr(old, name) for name in _TEXTS} | _ONLY_IN_FILE_TAGS
    return replace(new, **texts, artists=old.artists, genres=values_in(old.genre))


def _is_lost(old: str | None, new: str | None) -> bool:
    """What Windows-1252 can spell may itself be a misreading, which the new text may mend."""
    foreign = {word for word in (old or "").split() if not _is_western(word)}
    return not set(words(" ".join(foreign))) <= set(words(new or ""))


def _is_western(text: str) -> bool:
    return text.encode("cp1252", "ignore").decode("cp1252") == text.replace("\ufffd", "")
