"""The atoms that iTunes defined for MP4."""

from collections.abc import Mapping

from mutagen.mp4 import MP4, MP4FreeForm

from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.tags.stream import Stream
from segue.analysis.audio.tags.values import Pairs


def read(file: PagedFile) -> Pairs:
    atoms: Mapping[str, object] = MP4(Stream(file)).tags or {}
    for name, values in atoms.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, MP4FreeForm):  # Named like ----:com.apple.iTunes:ARTISTS.
                yield name.rpartition(":")[2], value.decode(errors="surrogateescape")
            elif isinstance(value, tuple):  # A number and a total.
                yield name, str(value[0])
            elif isinstance(value, str | int):
                yield name, str(value)
