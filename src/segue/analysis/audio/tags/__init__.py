"""Reading tags. The module of each format yields names and text; `fields` makes sense of them.

Cue sheets need `fields` in every process, so only the formats' modules import mutagen.
"""
