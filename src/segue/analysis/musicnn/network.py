"""The forward pass of musicnn (Pons and Serra 2019).

The front end is nearly all of the arithmetic, but weight decay has left most of its filters with
no weights to speak of. The output of such a dead filter is a constant, so it is not computed.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.dsp.spectrum import Floats
from segue.analysis.musicnn.convolutions import Temporal, Timbral, padded
from segue.analysis.musicnn.layers import Layer, Normalisation, Tensors, affine
from segue.analysis.musicnn.spectrogram import PATCH

DEAD = 0.002
"""The norm of a filter, as normalised, below which it is left out. Most live ones are above 1."""


class Output(NamedTuple):
    """One row for each patch."""

    embeddings: Floats
    logits: Floats
    """The log odds of each tag."""


class Network:
    def __init__(self, tensors: Tensors, *, dead: float = DEAD, stride: int = 1) -> None:
        """Above a `stride` of 1, the front end skips frames, and repeats its output for them."""
        self._normalise_input = Normalisation.numbered(tensors, 0)
        layers = [Layer.numbered(tensors, "conv2d", n, n + 1) for n in range(8)]
        front, (first, *self._residual) = layers[:5], layers[5:]
        alive = [_strengths(layer) >= dead for layer in front]
        live = [layer.only(kept) for layer, kept in zip(front, alive, strict=True) if kept.any()]
        self._front = [_Block(layer, stride) for layer in live]
        self._alive = np.concatenate(alive)
        self._constants = np.concatenate([layer.activate(0 * layer.bias) for layer in front])
        # One channel of ones stands for all the constants. A bias cannot, since padding is zero.
        kernel = first.kernel[:, :, 0]
        merged = (self._constants * ~self._alive)[None] @ kernel
        self._first = first._replace(kernel=np.hstack([kernel[:, self._alive], merged]))
        self._normalise_pooled = Normalisation.numbered(tensors, 9)
        self._dense = Layer.numbered(tensors, "dense", 0, 10)
        self._kernel, self._bias = affine(tensors, "dense", 1)

    def __call__(self, patches: Floats) -> Output:
        """Listen to log-mel patches, of shape (patches, PATCH, BANDS)."""
        pooled = np.array([self._pooled(self._normalise_input(patch)) for patch in patches])
        embeddings = self._dense.activate(self._normalise_pooled(pooled) @ self._dense.kernel)
        return Output(embeddings, embeddings @ self._kernel + self._bias)

    def _pooled(self, patch: Floats) -> Floats:
        """Return the maximum and the mean over time of each channel in turn, of all layers."""
        front = np.hstack([*(block(patch) for block in self._front), np.ones((PATCH, 1), "f")])
        middle = [_over_time(self._first, front)]
        for layer in self._residual:
            middle.append(_over_time(layer, middle[-1]) + middle[-1])
        pooled = self._constants[:, None].repeat(2, axis=1)
        pooled[self._alive] = _pool(front[:, :-1])
        return np.vstack([pooled, *map(_pool, middle)]).ravel()


class _Block:
    """A layer of the front end, and the maximum of its output over the bands."""

    def __init__(self, layer: Layer, stride: int) -> None:
        self._layer, self._stride = layer, stride
        # The maximum is taken before the activation. Under a negative scale that is the minimum.
        self._signs = np.copysign(np.float32(1), layer.normalise.scale)
        kernel = layer.kernel[:, :, 0] * self._signs
        self._largest = (Timbral if kernel.shape[1] > 1 else Temporal)(kernel, stride)

    def __call__(self, patch: Floats) -> Floats:
        output = self._layer.activate(self._largest(patch) * self._signs)
        return output.repeat(self._stride, axis=0)[:PATCH]


def _strengths(layer: Layer) -> Floats:
    filters = (layer.kernel * layer.normalise.scale).reshape(-1, len(layer.bias))
    norms: Floats = np.linalg.norm(filters, axis=0)
    return norms


def _over_time(layer: Layer, frames: Floats) -> Floats:
    """Apply a layer whose filters span all channels of a few frames."""
    taps = len(layer.kernel)
    recent = sliding_window_view(padded(frames, taps), taps, axis=0).mT.reshape(PATCH, -1)
    return layer.activate(recent @ layer.kernel.reshape(-1, len(layer.bias)))


def _pool(frames: Floats) -> Floats:
    return np.column_stack([frames.max(axis=0), frames.mean(axis=0)])
