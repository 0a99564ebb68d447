"""Which views a description holds, in order, and how many values each has.

A view is the function of that name in its facet's module.
"""

VIEWS = {
    "timbre": {"envelope": 40, "palette": 300},
    "texture": {"grain": 84, "weave": 100, "attacks": 90},
    "rhythm": {"swing": 80, "pace": 45, "pulse": 64, "repetition": 70},
    "harmony": {"tonality": 23, "voices": 63, "intervals": 25, "chords": 33},
}

SHARES = {"timbre": 2, "texture": 1, "rhythm": 1, "harmony": 1}
"""How much each facet counts in the overall distance."""
