"""Which tags a file has, by its content. Only the modules of those formats are imported."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module

from segue.analysis.audio.framing import id3v1_tag, past_id3
from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.tags.values import Pairs, Values

# Each group is named after the module that reads the container's own tag.
_CONTAINER = re.compile(
    rb"(?P<vorbis>fLaC|OggS)|(?P<id3>RIFF|FORM|DSD |FRM8)|(?P<mp4>....ftyp)|(?P<asf>0&\xb2u)",
    re.DOTALL,
)


def tags_in(file: PagedFile, metadata: Mapping[str, str], code_page: str = "") -> list[Values]:
    """Return a file's tags, the most trusted first.

    The decoder's `metadata` comes last. It holds what mutagen lacks, such as Matroska's tags and
    RIFF INFO, and what mutagen gave up on.
    """
    body = past_id3(file)
    container = match.lastgroup if (match := _CONTAINER.match(body.at(0, 8))) else None
    tags = []
    for read in _readers(file, body, container):
        # A bad tag never blocks analysis, and mutagen raises more than its own errors.
        with suppress(Exception):
            tags.append(Values(read(), code_page))
    # In MP4, FFmpeg's "rating" is the flag for explicit lyrics.
    rest = (pair for pair in metadata.items() if (container, pair[0]) != ("mp4", "rating"))
    return [*tags, Values(rest, code_page)]


def _readers(
    file: PagedFile, body: PagedFile, container: str | None
) -> Iterator[Callable[[], Pairs]]:
    if container:
        yield partial(import_module(f"{__package__}.{container}").read, body)
    if file.at(0, 3) == b"ID3":
        from segue.analysis.audio.tags import id3

        yield partial(id3.read_leading, file)
    if not container:
        from segue.analysis.audio.tags import ape

        yield partial(ape.read, file)
        if id3v1_tag(file):
            from segue.analysis.audio.tags import id3

            yield partial(id3.read_version_1, file)
