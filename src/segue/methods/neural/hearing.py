"""From a track's excerpts to what the networks make of them."""

import numpy as np

from segue.dsp.spectrum import constant
from segue.errors import AudioError
from segue.methods.contract import Floats
from segue.methods.neural.naming import Tags
from segue.musicnn.network import Network
from segue.musicnn.spectrogram import CORNERS, compressed, mel_power, patches
from segue.musicnn.tags import TAGS
from segue.musicnn.weights import unpack

LEVEL = 0.2
"""The RMS that each excerpt is brought to: that of a commercial song, as in training."""

NOISE_FLOOR = 2e-4
"""The power laid under every band: white noise 31 dB down. It hides hiss and a codec's holes."""

_HZ = CORNERS[1:-1]
_SURE = (_HZ > 2300) & (_HZ < 3400)
"""The highest bands that even a telephone keeps."""

_TREBLE_FLOOR = constant(np.outer(_SURE / _SURE.sum(), (_HZ > 3500) * 0.3 * (_HZ / 3000) ** -2))
"""From a frame to the least treble that it is given, which lies just under that of most music."""


class Networks:
    """MSD gives the embedding and most genres. MTT knows instruments, but costs twice as much."""

    def __init__(self, weights: bytes) -> None:
        tensors = unpack(weights)
        self._msd, self._mtt = Network(tensors["MSD"]), Network(tensors["MTT"])

    def hear(self, excerpts: list[Floats]) -> tuple[Floats, Tags]:
        """Return the mean embedding and tags. MTT hears only one patch of each excerpt."""
        heard = [patches_of(samples) for samples in excerpts]
        msd = self._msd(np.concatenate(heard))
        mtt = self._mtt(np.array([some[len(some) // 2] for some in heard]))
        if not np.isfinite([msd.logits.sum(), mtt.logits.sum()]).all():
            raise AudioError("its analysis gave values that are not finite")
        return msd.embeddings.mean(axis=0), _tags("MSD", msd.logits) | _tags("MTT", mtt.logits)


def patches_of(samples: Floats) -> Floats:
    """Return an excerpt's patches, with little trace of its volume or its encoding."""
    centred = samples - samples.mean()
    power = mel_power(centred * np.float32(LEVEL / (centred.std() + 1e-9)))
    return patches(compressed(np.maximum(power, power @ _TREBLE_FLOOR) + NOISE_FLOOR))


def _tags(network: str, logits: Floats) -> dict[str, float]:
    chances = (0.5 + 0.5 * np.tanh(logits.astype(float) / 2)).mean(axis=0)
    return {f"{network}/{tag}": p for tag, p in zip(TAGS[network], chances.tolist(), strict=True)}
