"""The radio in MPD, steered by the ordinary buttons of any client."""

from segue.library.mpd.client import MpdError
from segue.players.mpd.player import Player
from segue.players.mpd.stickers import ImportedStickers, import_stickers

__all__ = ["ImportedStickers", "MpdError", "Player", "import_stickers"]
