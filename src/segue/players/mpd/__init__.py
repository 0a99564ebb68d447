"""The radio in MPD, steered by the ordinary buttons of any client."""

from segue.library.mpd.client import MpdError
from segue.players.mpd.player import Player

__all__ = ["MpdError", "Player"]
