"""From a track's excerpts to what the networks make of them."""

import zlib

import numpy as np

from segue.dsp.spectrum import dct_matrix
from segue.errors import AudioError
from segue.methods.contract import Description, Floats
from segue.methods.neural import naming
from segue.musicnn.network import Network
from segue.musicnn.spectrogram import compressed, mel_power, patches
from segue.musicnn.tags import TAGS
from segue.musicnn.weights import unpack
from segue.track import Traits

LEVEL = 0.12
"""The RMS that each excerpt is brought to, which is usual in the songs that MSD was trained on."""

CUTOFFS = range(70, 88)
"""The mel bands from 3.4 to 6 kHz, where poor copies end the spectrum."""


class Networks:
    """MSD gives the embedding and the genres. MTT costs more, and is asked only for its tags."""

    def __init__(self, weights: bytes) -> None:
        tensors = unpack(weights)
        self.msd, self.mtt = Network(tensors["MSD"]), Network(tensors["MTT"])

    def describe(self, excerpts: list[Floats]) -> Description:
        """Return the mean embedding, and as detail the contrasts that should not matter.

        The last is half of what a low-pass filter changes, and the others are between excerpts.
        """
        heard = np.array([patches_of(samples) for samples in excerpts])
        msd = self.msd(np.concatenate(heard))
        mtt = self.mtt(heard[:, heard.shape[1] // 2])
        low_passed = heard[0, :1].copy()
        low_passed[..., CUTOFFS[zlib.crc32(excerpts[0][-64:].tobytes()) % len(CUTOFFS)] :] = 0
        change = self.msd(low_passed).embeddings - msd.embeddings[:1]
        rows = msd.embeddings.reshape(*heard.shape[:2], -1).mean(axis=1)
        contrasts = np.vstack([dct_matrix(len(rows), len(rows))[:, 1:].T @ rows, change / 2])
        if not np.isfinite(contrasts).all():
            raise AudioError("its analysis gave values that are not finite")
        tags = _tags("MSD", msd.logits) | _tags("MTT", mtt.logits)
        traits = Traits(vocals=naming.vocals(tags), words=naming.words(tags))
        return Description(rows.mean(axis=0), contrasts.ravel(), traits)


def patches_of(samples: Floats) -> Floats:
    """Return an excerpt's patches, which depend on neither its volume nor a constant offset."""
    centred = samples - samples.mean()
    return patches(compressed(mel_power(centred * np.float32(LEVEL / (centred.std() + 1e-9)))))


def _tags(network: str, logits: Floats) -> dict[str, float]:
    chances = (0.5 + 0.5 * np.tanh(logits.astype(float) / 2)).mean(axis=0)
    return {f"{network}/{tag}": p for tag, p in zip(TAGS[network], chances.tolist(), strict=True)}
