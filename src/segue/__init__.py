"""Playlists of songs that sound alike, from your own music files."""
