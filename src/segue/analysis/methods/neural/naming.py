"""From the networks' tags to vocals and words."""

from collections.abc import Mapping

from segue.vocabulary import WORDS

Tags = Mapping[str, float]
"""The mean probability of each tag, under a name such as "MSD/rock"."""

# Tags differ a hundredfold in how often they are given, so each word has a threshold of its own,
# which the sum of its tags must reach.
EVIDENCE: dict[str, tuple[float, *tuple[str, ...]]] = {
    "ambient": (0.15, "MSD/ambient"),
    "blues": (0.25, "MSD/blues"),
    "classical": (0.25, "MTT/classical"),
    "country": (0.15, "MSD/country"),
    "dance": (0.15, "MSD/dance", "MSD/house"),
    "electronic": (0.1, "MSD/electronic"),
    "folk": (0.15, "MSD/folk"),
    "hip-hop": (0.25, "MSD/hip-hop"),
    "jazz": (0.2, "MSD/jazz"),
    "metal": (0.15, "MSD/metal"),
    "pop": (0.15, "MSD/pop"),
    "punk": (0.15, "MSD/punk"),
    "rock": (0.2, "MSD/rock"),
    "soul": (0.15, "MSD/soul"),
    "chill": (0.03, "MSD/mellow", "MTT/soft"),  # These tell calm better than MSD's "chill" does.
    "energetic": (0.15, "MTT/fast", "MTT/loud"),
    "slow": (0.1, "MTT/slow"),
    "acoustic": (0.08, "MSD/acoustic"),
    "guitar": (0.45, "MTT/guitar"),
    "piano": (0.2, "MTT/piano"),
    "strings": (0.2, "MTT/strings"),
    "synth": (0.15, "MTT/synth"),
    "female vocals": (0.35, "MSD/female vocalists", "MTT/female"),
    "male vocals": (0.15, "MTT/male"),
}

RIVALS = {"electronic": "MTT/classical", "jazz": "MTT/classical"}
"""Tags that raise a word's threshold. MSD has no tag for classical, and so takes it for these."""


def words(tags: Tags) -> bytes:
    """Return a score for each word of the vocabulary."""
    return bytes(min(int(256 * _fit(word, tags)), 255) for word in WORDS)


def vocals(tags: Tags) -> float:
    """Weigh a voice against its absence. MTT misses screams, and so counts by its square root."""
    # Listeners seldom tag jazz or electronic music as instrumental, since it goes without saying.
    absence = tags["MSD/instrumental"] + 0.1 * (tags["MSD/electronic"] + tags["MSD/jazz"])
    return _share(0.4 * tags["MTT/vocal"] ** 0.5, absence)


def _fit(word: str, tags: Tags) -> float:
    threshold, *names = EVIDENCE[word]
    rival = tags[RIVALS[word]] if word in RIVALS else 0
    return _share(sum(tags[name] for name in names), threshold + rival)


def _share(evidence: float, against: float) -> float:
    """Return 0 to 1, and 0.5 where the two are equal."""
    return evidence / (evidence + against + 1e-12)
