"""Playlists as files: reading those that people bring, and writing what players open."""
