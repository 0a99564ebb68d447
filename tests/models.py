"""Weights for the tests: small random ones that are always at hand, and the authors' own."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from segue.analysis.musicnn import weights
from segue.analysis.musicnn.installation import FILE
from segue.analysis.musicnn.weights import pack
from tests.programs import cannot_run

KERNELS = [(7, 38), (7, 67), (128, 1), (64, 1), (32, 1)]


def random_tensors(seed=0, filters=4, channels=6):
    """Return a network of musicnn's form, with few filters. Some scales are negative."""
    rng = np.random.default_rng(seed)
    pooled = 2 * (5 * filters + 3 * channels)
    shapes = [(*size, 1, filters) for size in KERNELS]
    shapes += [(7, width, 1, channels) for width in (5 * filters, channels, channels)]
    tensors = {}
    for kind, kernels in {"conv2d": shapes, "dense": [(pooled, 200), (200, 50)]}.items():
        for number, shape in enumerate(kernels):
            name = layer_name(kind, number)
            tensors[f"{name}/kernel"] = rng.normal(0, np.prod(shape[:-1]) ** -0.5, shape)
            tensors[f"{name}/bias"] = rng.normal(0.2, 0.1, shape[-1])
    for number, size in enumerate([1, *(shape[-1] for shape in shapes), pooled, 200]):
        name = layer_name("batch_normalization", number)
        tensors[f"{name}/gamma"] = rng.uniform(0.5, 1.5, size) * np.resize([1, 1, 1, -1], size)
        tensors[f"{name}/moving_variance"] = rng.uniform(0.5, 1.5, size)
        tensors[f"{name}/beta"], tensors[f"{name}/moving_mean"] = rng.normal(0, 0.3, (2, size))
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def layer_name(kind, number):
    return f"{kind}_{number}" if number else kind


@cache
def stand_in_weights():
    """They tell the tests' styles apart, but their vocals and words mean nothing."""
    return pack({name: random_tensors(seed) for seed, name in enumerate(weights.NETWORKS)})


def install_stand_in(folder):
    """Give a library's folder the stand-in weights, as if they were the model."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE).write_bytes(stand_in_weights())


def real_wheel():
    """Return the path of the authors' wheel. Without it the test is skipped, but never in CI."""
    if path := os.environ.get("SEGUE_TEST_WHEEL"):
        return Path(path)
    return cannot_run(f"SEGUE_TEST_WHEEL does not name {weights.WHEEL}")


@cache
def real_weights():
    return pack(weights.tensors_in(real_wheel().read_bytes()))
