"""The default method: one short vector a track, made of timbre, texture, rhythm and harmony."""
