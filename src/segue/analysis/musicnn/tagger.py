"""From a track's excerpts to the networks' embedding, vocals and words."""

from collections.abc import Mapping

import numpy as np

from segue.analysis.dsp.spectrum import constant
from segue.analysis.methods import Floats
from segue.analysis.musicnn.network import CORNERS, TAGS, Network, compressed, mel_power, patches
from segue.analysis.musicnn.weights import unpack
from segue.errors import AudioError
from segue.vocabulary import WORDS

LEVEL = 0.16
"""The RMS that each excerpt is brought to: that of a commercial song, as in training."""

NARROW_BAND = constant(CORNERS[1:-1] <= 3400)
"""The mel bands that low sample rates and starved codecs leave alone."""

NOISE_FLOOR = 2e-4
"""The power of white noise 29 dB down, which hides hiss and the holes that codecs leave."""

NARROW_SHARE = 0.6

STRIDE = 2
"""Skipping every other frame saves a third of the time, and no benchmark can tell."""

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


class Tagger:
    """Both networks, run on a track's excerpts.

    MSD gives the embedding and most genres. MTT knows instruments, but costs twice as much.
    """

    def __init__(self, weights: bytes) -> None:
        tensors = unpack(weights)
        self._msd, self._mtt = (Network(tensors[name], stride=STRIDE) for name in ("MSD", "MTT"))

    def __call__(self, excerpts: list[Floats]) -> tuple[Floats, Tags]:
        """Return the mean embedding and tags.

        Every second patch is heard as through a telephone, where a poor copy sounds like its
        original. That would mislead the tags, so they come from the others.
        """
        heard = np.array([_patches_of(samples) for samples in excerpts])
        whole, others = heard[:, ::2], heard[:, 1::2] if heard.shape[1] > 1 else heard
        msd = self._msd(compressed(np.concatenate(whole)))
        muffled: Floats = np.concatenate(others) * NARROW_BAND + np.float32(NOISE_FLOOR)
        narrow = self._msd(compressed(muffled))
        mtt = self._mtt(compressed(whole[:, 0]))
        if not np.isfinite(msd.logits.sum() + mtt.logits.sum()):
            raise AudioError("its analysis gave values that are not finite")
        embedding = (1 - NARROW_SHARE) * msd.embeddings.mean(axis=0)
        embedding += NARROW_SHARE * narrow.embeddings.mean(axis=0)
        return embedding, _tags("MSD", msd.logits) | _tags("MTT", mtt.logits)


def _patches_of(samples: Floats) -> Floats:
    """Return patches of mel power, which depend on neither the volume nor a constant offset."""
    centred = samples - samples.mean()
    return patches(mel_power(centred * np.float32(LEVEL / (centred.std() + 1e-9))))


def _tags(network: str, logits: Floats) -> dict[str, float]:
    chances = (0.5 + 0.5 * np.tanh(logits.astype(float) / 2)).mean(axis=0)
    return {f"{network}/{tag}": p for tag, p in zip(TAGS[network], chances.tolist(), strict=True)}


def words(tags: Tags) -> bytes:
    """Return a score for each word of the vocabulary."""
    return bytes(min(int(256 * _score(word, tags)), 255) for word in WORDS)


def vocals(tags: Tags) -> float:
    """Weigh a voice against its absence. MTT misses screams, and so counts by its square root."""
    # Listeners seldom tag jazz or electronic music as instrumental, since it goes without saying.
    absence = tags["MSD/instrumental"] + 0.1 * (tags["MSD/electronic"] + tags["MSD/jazz"])
    return _share(0.4 * tags["MTT/vocal"] ** 0.5, absence)


def _score(word: str, tags: Tags) -> float:
    threshold, *names = EVIDENCE[word]
    rival = tags[RIVALS[word]] if word in RIVALS else 0
    return _share(sum(tags[name] for name in names), threshold + rival)


def _share(evidence: float, against: float) -> float:
    """Return 0 to 1, and 0.5 where the two are equal."""
    return evidence / (evidence + against + 1e-12)
