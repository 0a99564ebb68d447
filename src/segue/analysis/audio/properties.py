"""What an open file says about itself, apart from its sound."""

from typing import NamedTuple

from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.tags.fields import file_tags
from segue.analysis.audio.tags.finding import tags_in
from segue.analysis.audio.tags.values import recoded
from segue.tags import FileTags


class Properties(NamedTuple):
    tags: FileTags
    codec: str
    bitrate: int | None
    cue_sheet: str
    """The text of a CUESHEET tag, or nothing."""


def read_properties(decoder: Decoder, code_page: str = "") -> Properties:
    """No tag, however damaged, is an error. The decoder stays where it is."""
    tags = tags_in(decoder.file, decoder.metadata, code_page)
    [sheet] = recoded([decoder.metadata.get("cuesheet", "")], code_page)
    return Properties(file_tags(*tags), decoder.codec, decoder.bitrate(), sheet)
