"""Reading ID3v1, and ID3v2 at the start of a file or inside WAV, AIFF, DSF and DSDIFF."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from mutagen import id3

from segue.analysis.audio.fields import KNOWN, Pairs, plain
from segue.analysis.audio.framing import id3v1_tag
from segue.analysis.audio.paged import PagedFile, StrictFile

# Larger frames are pictures, or text whose values mutagen would take quadratic time to split.
_LARGEST_FRAME = 1 << 16
_CONTAINERS = {b"RIFF": "WAVE", b"FORM": "AIFF", b"DSD ": "DSF", b"FRM8": "DSDIFF"}


def read_contained(file: PagedFile) -> Pairs:
    """Read the ID3v2 tag that a container holds."""
    name = _CONTAINERS[file.at(0, 4)]
    container = getattr(import_module(f"mutagen.{name.lower()}"), name)
    return _version_2(file, lambda stream, **options: container(stream, **options).tags)


def read_leading(file: PagedFile) -> Pairs:
    """Read the ID3v2 tag that begins a file."""
    return _version_2(file, id3.ID3)


def read_version_1(file: PagedFile) -> Pairs:
    """Read the ID3v1 tag that ends a file."""
    return _pairs(id3.ParseID3v1(id3v1_tag(file)).values())


def _version_2(file: PagedFile, load: Callable[..., Any]) -> Pairs:
    def parse(kinds: dict[str, Any]) -> Any:
        # Translation would drop a TYER that holds more than a year.
        return load(StrictFile(file), known_frames=kinds, translate=False, load_v1=False)

    if (unparsed := parse({})) is None:
        return
    large = [frame for frame in unparsed.unknown_frames if len(frame) > _LARGEST_FRAME]
    kinds = id3.Frames_2_2 if unparsed.version < (2, 3) else id3.Frames
    unwanted = {frame[:width].decode("latin-1") for frame in large for width in (3, 4)}
    tag = parse({name: kind for name, kind in kinds.items() if name not in unwanted})
    yield from _pairs(tag.values())
    # TIT1 was the grouping, until iTunes moved that to GRP1 and put the work here.
    if "TIT1" in tag and ("MVNM" in tag or "GRP1" in tag) and "TXXX:WORK" not in tag:
        yield from (("work", text) for text in _texts(tag["TIT1"]))


def _pairs(frames: Iterable[Any]) -> Pairs:
    for frame in frames:
        kind = frame.FrameID
        name = frame.desc if kind == "TXXX" else kind
        if kind == "POPM":
            yield name, str(frame.rating)
        elif kind == "UFID" and frame.owner == "http://musicbrainz.org":
            yield "musicbrainz_track_id", frame.data.decode("latin-1")
        elif kind == "RVA2" and frame.channel == 1:  # The master volume.
            yield f"replaygain_{frame.desc}_gain", f"{frame.gain:.2f}"
        elif kind == "TCON":
            genres = id3.TCON(text=_texts(frame)).genres
            # That is mutagen's word for a number that has no name.
            yield from ((name, genre) for genre in genres if genre != "Unknown")
        elif isinstance(frame, id3.TextFrame) and plain(name) in KNOWN:
            yield from ((name, text) for text in _texts(frame))


def _texts(frame: Any) -> list[str]:
    texts = [str(text) for text in frame.text]
    return list(map(_undecoded, texts)) if frame.encoding == id3.Encoding.LATIN1 else texts


def _undecoded(text: str) -> str:
    """Return text as surrogates. Old taggers wrote their code page, and called it Latin-1."""
    return text.encode("latin-1").decode("ascii", "surrogateescape")
