"""The checkpoint's tensors as layers, under the names that TensorFlow numbered them with."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.spectrum import Floats

Tensors = Mapping[str, Floats]

EPSILON = 0.001

NEGLIGIBLE = 1e-12
"""Products of smaller weights can be subnormal numbers, on which processors are very slow."""


class Normalisation(NamedTuple):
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


class Layer(NamedTuple):
    """A kernel with its output channels last, then a bias, a ReLU and a normalisation."""

    kernel: Floats
    bias: Floats
    normalise: Normalisation

    @classmethod
    def numbered(cls, tensors: Tensors, kind: str, number: int, normalisation: int) -> Self:
        kernel, bias = affine(tensors, kind, number)
        return cls(kernel, bias, Normalisation.numbered(tensors, normalisation))

    def activate(self, products: Floats) -> Floats:
        return self.normalise(np.maximum(products + self.bias, 0))

    def only(self, channels: NDArray[np.bool_]) -> "Layer":
        scale, shift = (values[channels] for values in self.normalise)
        return Layer(self.kernel[..., channels], self.bias[channels], Normalisation(scale, shift))


def affine(tensors: Tensors, kind: str, number: int) -> list[Floats]:
    """Return a layer's kernel and bias."""
    return _tensors(tensors, kind, number, "kernel", "bias")


def _tensors(tensors: Tensors, kind: str, number: int, *parts: str) -> list[Floats]:
    name = f"{kind}_{number}" if number else kind
    found = (tensors[f"{name}/{part}"] for part in parts)
    return [values * (np.abs(values) > NEGLIGIBLE) for values in found]
