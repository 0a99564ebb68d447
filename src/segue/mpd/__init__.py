"""Speaking to MPD, and knowing its songs. The radio in `players.mpd` builds on this."""
