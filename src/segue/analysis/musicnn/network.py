"""The forward pass of musicnn (Pons and Serra 2019), from samples to tags.

The network is given patches of a log-mel spectrogram, as librosa computes it. Its front end is
nearly all of the arithmetic, but weight decay has left most of those filters with no weights to
speak of. The output of such a dead filter is a constant, so it is not computed.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from segue.analysis.dsp.spectrum import constant, hann, magnitudes, triangles
from segue.analysis.methods import Floats

_LISTS = {
    "MSD": (
        "rock, pop, alternative, indie, electronic, female vocalists, dance, 00s, "
        "alternative rock, jazz, beautiful, metal, chillout, male vocalists, classic rock, "
        "soul, indie rock, mellow, electronica, 80s, folk, 90s, chill, instrumental, punk, "
        "oldies, blues, hard rock, ambient, acoustic, experimental, female vocalist, guitar, "
        "hip-hop, 70s, party, country, easy listening, sexy, catchy, funk, electro, "
        "heavy metal, progressive rock, 60s, rnb, indie pop, sad, house, happy"
    ),
    "MTT": (
        "guitar, classical, slow, techno, strings, drums, electronic, rock, fast, piano, "
        "ambient, beat, violin, vocal, synth, female, indian, opera, male, singing, vocals, "
        "no vocals, harpsichord, loud, quiet, flute, woman, male vocal, no vocal, pop, soft, "
        "sitar, solo, man, classic, choir, voice, new age, dance, male voice, female vocal, "
        "beats, harp, cello, no voice, weird, country, metal, female voice, choral"
    ),
}

TAGS = {network: tuple(tags.split(", ")) for network, tags in _LISTS.items()}
"""The tags that each network predicts, in the order of its outputs."""

RATE = 16000
FRAME, HOP = 512, 256
BANDS = 96
PATCH = 187
"""The frames that the network hears at once: 3 s."""

# Slaney's mel scale is linear up to 15 mels at 1 kHz, and logarithmic from there.
_STEP = np.log(6.4) / 27
_MELS = np.linspace(0, 15 + np.log(RATE / 2000) / _STEP, BANDS + 2)
CORNERS = 1000 * np.where(_MELS < 15, _MELS / 15, np.exp(_STEP * (_MELS - 15)))
"""In Hz. Each band peaks at one, and ends at its neighbours."""

Tensors = Mapping[str, Floats]

EPSILON = 0.001

NEGLIGIBLE = 1e-12
"""Products of smaller weights can be subnormal numbers, on which processors are very slow."""

DEAD = 0.002
"""The norm of a filter, as normalised, below which it is left out. Most live ones are above 1."""

TOEPLITZ_FRAMES = 12
"""How many frames of output one product gives."""


def mel_power(samples: Floats) -> Floats:
    """Return the power in each band of centred frames, as (frames, BANDS)."""
    sizes = magnitudes(np.pad(samples, FRAME // 2, "reflect"), hann(FRAME), HOP)
    power: Floats = np.square(sizes, out=sizes) @ _filters()
    return power


def compressed(power: Floats) -> Floats:
    result: Floats = np.log(1 + 10_000 * power) * np.float32(1 / np.log(10))
    return result


def patches(frames: Floats) -> Floats:
    """Cover frames evenly with patches. Too few are repeated, as they were in training."""
    starts = np.linspace(0, max(0, len(frames) - PATCH), max(1, round(len(frames) / PATCH)))
    result: Floats = frames.take(starts.astype(int)[:, None] + np.arange(PATCH), 0, mode="wrap")
    return result


@cache
def _filters() -> Floats:
    """Return triangles of unit area."""
    heights = 2 / (CORNERS[2:] - CORNERS[:-2])
    return constant(triangles(np.fft.rfftfreq(FRAME, 1 / RATE), CORNERS) * heights)


class NetworkOutput(NamedTuple):
    """One row for each patch."""

    embeddings: Floats
    logits: Floats
    """The log odds of each tag."""


class Network:
    """One of the trained networks, made from its tensors."""

    def __init__(self, tensors: Tensors, *, dead: float = DEAD, stride: int = 1) -> None:
        """Above a `stride` of 1, the front end skips frames, and repeats its output for them."""
        self._normalise_input = _Normalisation.numbered(tensors, 0)
        layers = [_Layer.numbered(tensors, "conv2d", n, n + 1) for n in range(8)]
        front, (first, *self._residual) = layers[:5], layers[5:]
        alive = [_strengths(layer) >= dead for layer in front]
        live = [layer.only(kept) for layer, kept in zip(front, alive, strict=True) if kept.any()]
        self._front = [_FrontLayer(layer, stride) for layer in live]
        self._alive = np.concatenate(alive)
        self._constants = np.concatenate([layer.activate(0 * layer.bias) for layer in front])
        # One channel of ones stands for all the constants. A bias cannot, since padding is zero.
        kernel = first.kernel[:, :, 0]
        merged = (self._constants * ~self._alive)[None] @ kernel
        self._first = first._replace(kernel=np.hstack([kernel[:, self._alive], merged]))
        self._normalise_pooled = _Normalisation.numbered(tensors, 9)
        self._dense = _Layer.numbered(tensors, "dense", 0, 10)
        self._kernel, self._bias = _affine(tensors, "dense", 1)

    def __call__(self, patches: Floats) -> NetworkOutput:
        """Listen to log-mel patches, of shape (patches, PATCH, BANDS)."""
        pooled = np.array([self._pooled(self._normalise_input(patch)) for patch in patches])
        embeddings = self._dense.activate(self._normalise_pooled(pooled) @ self._dense.kernel)
        return NetworkOutput(embeddings, embeddings @ self._kernel + self._bias)

    def _pooled(self, patch: Floats) -> Floats:
        """Return the maximum and the mean over time of each channel in turn, of all layers."""
        front = np.hstack([*(block(patch) for block in self._front), np.ones((PATCH, 1), "f")])
        middle = [_over_time(self._first, front)]
        for layer in self._residual:
            middle.append(_over_time(layer, middle[-1]) + middle[-1])
        pooled = self._constants[:, None].repeat(2, axis=1)
        pooled[self._alive] = _pool(front[:, :-1])
        return np.vstack([pooled, *map(_pool, middle)]).ravel()


# The checkpoint's tensors as layers, under the names that TensorFlow numbered them with.


class _Normalisation(NamedTuple):
    """Batch normalisation, of values with their channels last."""

    scale: Floats
    shift: Floats

    @classmethod
    def numbered(cls, tensors: Tensors, number: int) -> Self:
        parts = ("gamma", "beta", "moving_mean", "moving_variance")
        gamma, beta, mean, variance = _tensors(tensors, "batch_normalization", number, *parts)
        scale = gamma / np.sqrt(variance + np.float32(EPSILON))
        return cls(scale, beta - mean * scale)

    def __call__(self, values: Floats) -> Floats:
        return values * self.scale + self.shift


class _Layer(NamedTuple):
    """A kernel with its output channels last, then a bias, a ReLU and a normalisation."""

    kernel: Floats
    bias: Floats
    normalise: _Normalisation

    @classmethod
    def numbered(cls, tensors: Tensors, kind: str, number: int, normalisation: int) -> Self:
        kernel, bias = _affine(tensors, kind, number)
        return cls(kernel, bias, _Normalisation.numbered(tensors, normalisation))

    def activate(self, products: Floats) -> Floats:
        return self.normalise(np.maximum(products + self.bias, 0))

    def only(self, channels: NDArray[np.bool_]) -> "_Layer":
        scale, shift = (values[channels] for values in self.normalise)
        return _Layer(self.kernel[..., channels], self.bias[channels], _Normalisation(scale, shift))


def _affine(tensors: Tensors, kind: str, number: int) -> list[Floats]:
    """Return a layer's kernel and bias."""
    return _tensors(tensors, kind, number, "kernel", "bias")


def _tensors(tensors: Tensors, kind: str, number: int, *parts: str) -> list[Floats]:
    name = f"{kind}_{number}" if number else kind
    found = (tensors[f"{name}/{part}"] for part in parts)
    return [values * (np.abs(values) > NEGLIGIBLE) for values in found]


class _FrontLayer:
    """A layer of the front end, and the maximum of its output over the bands."""

    def __init__(self, layer: _Layer, stride: int) -> None:
        self._layer, self._stride = layer, stride
        # The maximum is taken before the activation. Under a negative scale that is the minimum.
        self._signs = np.copysign(np.float32(1), layer.normalise.scale)
        kernel = layer.kernel[:, :, 0] * self._signs
        self._largest = (_TimbralFilters if kernel.shape[1] > 1 else _TemporalFilters)(
            kernel, stride
        )

    def __call__(self, patch: Floats) -> Floats:
        output = self._layer.activate(self._largest(patch) * self._signs)
        return output.repeat(self._stride, axis=0)[:PATCH]


def _strengths(layer: _Layer) -> Floats:
    filters = (layer.kernel * layer.normalise.scale).reshape(-1, len(layer.bias))
    norms: Floats = np.linalg.norm(filters, axis=0)
    return norms


def _over_time(layer: _Layer, frames: Floats) -> Floats:
    """Apply a layer whose filters span all channels of a few frames."""
    taps = len(layer.kernel)
    recent = sliding_window_view(_padded(frames, taps), taps, axis=0).mT.reshape(PATCH, -1)
    return layer.activate(recent @ layer.kernel.reshape(-1, len(layer.bias)))


def _pool(frames: Floats) -> Floats:
    return np.column_stack([frames.max(axis=0), frames.mean(axis=0)])


# The front end's convolutions, in the forms that a matrix library runs fastest.
# Each takes a kernel of (frames, bands, filters). It turns a patch of (PATCH, BANDS) into each
# filter's largest response over the bands, at one frame in `stride`, as (frames, filters).


class _TimbralFilters:
    """Filters of a few frames and many bands, applied as products of spectra along the bands."""

    def __init__(self, kernel: Floats, stride: int) -> None:
        self._stride = stride
        self._taps, width, self._filters = kernel.shape
        # Each complex number is a pair of rows, and each complex product a 2 × 2 matrix.
        bins = np.fft.rfft(np.eye(BANDS), axis=0)
        self._forward = constant(np.stack([bins.real, bins.imag], 1).reshape(-1, BANDS))
        units = np.kron(np.eye(len(bins)), [1, 1j])
        self._inverse = constant(np.fft.irfft(units, axis=0)[: BANDS - width + 1])
        gains = np.fft.rfft(kernel, BANDS, axis=1).conj().transpose(1, 2, 0)
        self._gains = constant(np.block([[gains.real, -gains.imag], [gains.imag, gains.real]]))

    def __call__(self, patch: Floats) -> Floats:
        spectra = self._forward @ _padded(patch, self._taps).T
        delayed = sliding_window_view(spectra, PATCH, axis=1)[..., :: self._stride]
        recent = delayed.reshape(len(self._gains), 2 * self._taps, -1)
        responses = self._inverse @ (self._gains @ recent).reshape(len(spectra), -1)
        largest: Floats = responses.max(axis=0).reshape(self._filters, -1).T
        return largest


class _TemporalFilters:
    """Filters of many frames and one band, applied as a Toeplitz matrix to blocks of frames."""

    def __init__(self, kernel: Floats, stride: int) -> None:
        self._taps, _, self._filters = kernel.shape
        self._hop, self._frames = stride * TOEPLITZ_FRAMES, len(range(0, PATCH, stride))
        delays = range(0, self._hop, stride)
        delayed = [np.pad(kernel[:, 0], [(delay, delays[-1] - delay), (0, 0)]) for delay in delays]
        self._toeplitz = constant(np.hstack(delayed))

    def __call__(self, patch: Floats) -> Floats:
        frames = _padded(patch, self._taps, extra=-PATCH % self._hop)
        blocks = sliding_window_view(frames, len(self._toeplitz), axis=0)[:: self._hop]
        responses = blocks @ self._toeplitz
        largest: Floats = responses.max(axis=1).reshape(-1, self._filters)[: self._frames]
        return largest


def _padded(frames: Floats, taps: int, extra: int = 0) -> Floats:
    """Add the zeros that keep the number of frames through a filter, as TensorFlow's "same"."""
    result = np.zeros((len(frames) + taps - 1 + extra, frames.shape[1]), np.float32)
    result[(taps - 1) // 2 :][: len(frames)] = frames
    return result
