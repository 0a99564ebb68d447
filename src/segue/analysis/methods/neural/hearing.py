"""From a track's excerpts to what the networks make of them."""

import numpy as np

from segue.analysis.dsp.spectrum import constant
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.neural.naming import Tags
from segue.analysis.musicnn.network import Network
from segue.analysis.musicnn.spectrogram import CORNERS, compressed, mel_power, patches
from segue.analysis.musicnn.tags import TAGS
from segue.analysis.musicnn.weights import unpack
from segue.errors import AudioError

LEVEL = 0.16
"""The RMS that each excerpt is brought to: that of a commercial song, as in training."""

NARROW_BAND = constant(CORNERS[1:-1] <= 3400)
"""The mel bands that low sample rates and starved codecs leave alone."""

NOISE_FLOOR = 2e-4
"""The power of white noise 29 dB down, which hides hiss and the holes that codecs leave."""

NARROW_SHARE = 0.6

STRIDE = 2
"""It saves a third of the time, and no benchmark can tell it from 1."""


class Networks:
    """MSD gives the embedding and most genres. MTT knows instruments, but costs twice as much."""

    def __init__(self, weights: bytes) -> None:
        tensors = unpack(weights)
        self._msd, self._mtt = (Network(tensors[name], stride=STRIDE) for name in ("MSD", "MTT"))

    def hear(self, excerpts: list[Floats]) -> tuple[Floats, Tags]:
        """Return the mean embedding and tags.

        Every second patch is heard as through a telephone, where a poor copy sounds like its
        original. That would mislead the tags, so they come from the others.
        """
        heard = np.array([patches_of(samples) for samples in excerpts])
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


def patches_of(samples: Floats) -> Floats:
    """Return patches of mel power, which depend on neither the volume nor a constant offset."""
    centred = samples - samples.mean()
    return patches(mel_power(centred * np.float32(LEVEL / (centred.std() + 1e-9))))


def _tags(network: str, logits: Floats) -> dict[str, float]:
    chances = (0.5 + 0.5 * np.tanh(logits.astype(float) / 2)).mean(axis=0)
    return {f"{network}/{tag}": p for tag, p in zip(TAGS[network], chances.tolist(), strict=True)}
