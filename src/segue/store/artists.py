"""Moved to segue.store.names."""

from segue.store.names import Artists, ArtistSummary, Role

__all__ = ["ArtistSummary", "Artists", "Role"]
