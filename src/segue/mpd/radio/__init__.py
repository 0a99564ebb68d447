"""The radio in MPD, steered by the ordinary buttons of any client."""

from segue.mpd.client import MpdError
from segue.mpd.radio.player import Player
from segue.mpd.radio.stickers import ImportedStickers, import_stickers

__all__ = ["ImportedStickers", "MpdError", "Player", "import_stickers"]
