"""APEv2, at the end of WavPack, Monkey's Audio, Musepack and some MP3 files."""

from mutagen.apev2 import APETextValue, APEv2

from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.tags.stream import Stream
from segue.analysis.audio.tags.values import Pairs


def read(file: PagedFile) -> Pairs:
    items = APEv2(Stream(file)).items()
    return ((name, str(value)) for name, value in items if isinstance(value, APETextValue))
