"""A playlist as numbered files and an M3U in one folder, for a car or a pocket player."""
