"""Which views a description holds, in order, and which facet each belongs to."""

FACETS = {"timbre": 48, "texture": 36, "rhythm": 32, "harmony": 12}
VIEWS = [
    ("timbre", 40),
    ("timbre", 210),
    ("timbre", 105),
    ("timbre", 80),
    ("texture", 42),
    ("texture", 96),
    ("rhythm", 144),
    ("harmony", 12),
]
