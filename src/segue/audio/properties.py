"""What an open file says about itself, apart from its sound."""

from typing import NamedTuple

from segue.audio.decoder import Decoder
from segue.audio.tags.fields import file_tags
from segue.audio.tags.finding import tags_in
from segue.tags import FileTags


class Properties(NamedTuple):
    tags: FileTags
    codec: str
    bitrate: int | None
    cue_sheet: str
    """The text of a CUESHEET tag, or nothing."""


def read_properties(decoder: Decoder) -> Properties:
    """No tag, however damaged, is an error. The decoder stays where it is."""
    tags = tags_in(decoder.file, decoder.metadata)
    sheet = decoder.metadata.get("cuesheet", "")
    return Properties(file_tags(*tags), decoder.codec, decoder.bitrate(), sheet)
