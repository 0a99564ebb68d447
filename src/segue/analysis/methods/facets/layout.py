"""Which views a description holds, in order, and how many values each has.

A view is one group of features, as in multi-view learning: the function of that name in its
facet's module.
"""

VIEWS = {
    "timbre": {
        "mfcc_statistics": 40,
        "mfcc_log_covariance": 300,
        "delta_log_covariance": 136,
        "register_log_covariance": 210,
    },
    "texture": {
        "mel_modulation": 84,
        "semitone_modulation": 100,
        "glide_statistics": 69,
        "partial_persistence": 49,
    },
    "rhythm": {
        "fluctuation_pattern": 80,
        "pitch_modulation": 45,
        "onset_autocorrelation": 64,
        "metrical_profile": 40,
        "self_similarity": 70,
    },
    "harmony": {
        "chroma_statistics": 23,
        "register_chroma_statistics": 63,
        "interval_cooccurrence": 25,
        "melodic_intervals": 100,
    },
}

SHARES = {"timbre": 2, "texture": 1, "rhythm": 1, "harmony": 1}
"""How much each facet counts in the overall distance."""
