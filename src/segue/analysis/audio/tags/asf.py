"""The attributes of ASF, which holds WMA."""

from mutagen.asf import ASF

from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.tags.stream import Stream
from segue.analysis.audio.tags.values import Pairs


def read(file: PagedFile) -> Pairs:
    for name, attribute in ASF(Stream(file)).tags or ():
        if isinstance(attribute.value, str | int):
            yield name, str(attribute.value)
