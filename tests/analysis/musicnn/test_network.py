import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate
from scipy.special import expit

from segue.analysis.musicnn.network import (
    BANDS,
    PATCH,
    RATE,
    TAGS,
    Network,
    compressed,
    mel_power,
    patches,
)
from segue.analysis.musicnn.weights import unpack
from tests.models import layer_name, random_tensors, real_weights

# From the authors' musicnn.extractor 0.1.0 on `signal`, under tensorflow-cpu 2.15.1, with frames
# padded by reflection as librosa did in 2019. It gives the embedding of the first patch only.
EVERY_20TH_VALUE = {
    "MSD": [-0.1641, 0.3838, 0.7601, -0.2499, -0.3006, 0.4937, -0.1574, 0.2394, 0.2053, 0.5709],
    "MTT": [1.052, -0.0517, 1.664, 0.0075, 2.4992, 0.6067, -0.3663, -0.1908, 0.37, 0.3383],
}
TAGS_OF_TWO_PATCHES = {
    "MSD": {
        "rock": [0.08022, 0.10338],
        "classic rock": [0.00382, 0.00446],
        "90s": [0.0659, 0.06242],
        "ambient": [0.03589, 0.04227],
        "party": [0.01116, 0.00961],
        "happy": [0.00082, 0.00084],
    },
    "MTT": {
        "guitar": [0.00654, 0.00789],
        "synth": [0.00776, 0.00855],
        "no vocals": [0.00858, 0.00943],
        "choir": [0.00066, 0.0007],
        "choral": [0.00038, 0.00039],
    },
}


def signal():
    """Plucked notes over sweeps. It has no random part, so every NumPy makes the same one."""
    time = np.arange(6 * RATE) / RATE
    pitch = 110 * 2 ** ((np.floor(3 * time) * 7 % 12) / 12)
    notes = sum(np.sin(2 * np.pi * k * pitch * time) / k for k in range(1, 30))
    sweeps = np.sin(2 * np.pi * 8000 * (time % 0.5) ** 2)
    return (0.1 * notes * np.exp(-6 * (time % (1 / 3))) + 0.05 * sweeps).astype(np.float32)


@pytest.fixture(scope="module")
def two_patches():
    return compressed(mel_power(signal()))[: 2 * PATCH].reshape(2, PATCH, BANDS)


@pytest.mark.parametrize("name", TAGS)
def test_it_gives_what_the_authors_code_gives(name, two_patches):
    embeddings, logits = Network(unpack(real_weights())[name])(two_patches)
    np.testing.assert_allclose(embeddings[0, ::20], EVERY_20TH_VALUE[name], atol=5e-3)
    for tag, expected in TAGS_OF_TWO_PATCHES[name].items():
        np.testing.assert_allclose(expit(logits[:, TAGS[name].index(tag)]), expected, rtol=0.02)


def plainly(tensors, patch, stride):
    """Return the logits, by the layers as they are defined: every filter, and no tricks."""

    def normalised(number, values):
        name = layer_name("batch_normalization", number)
        spread = np.sqrt(tensors[f"{name}/moving_variance"] + 0.001)
        standard = (values - tensors[f"{name}/moving_mean"]) / spread
        return standard * tensors[f"{name}/gamma"] + tensors[f"{name}/beta"]

    def convolved(number, frames):
        kernel, bias = (tensors[f"{layer_name('conv2d', number)}/{p}"] for p in ("kernel", "bias"))
        padded = np.pad(frames, [((len(kernel) - 1) // 2, len(kernel) // 2), (0, 0)])
        maps = [correlate(padded, one, "valid") for one in kernel[:, :, 0].transpose(2, 0, 1)]
        return normalised(number + 1, (np.dstack(maps) + bias).clip(0)).max(axis=1)

    front = np.hstack([convolved(n, normalised(0, patch.astype(float))) for n in range(5)])
    front = front[np.arange(PATCH) // stride * stride]
    first = convolved(5, front)
    second = convolved(6, first) + first
    everything = np.hstack([front, first, second, convolved(7, second) + second])
    pooled = normalised(9, np.dstack([everything.max(axis=0), everything.mean(axis=0)]).ravel())
    embedding = normalised(10, (pooled @ tensors["dense/kernel"] + tensors["dense/bias"]).clip(0))
    return embedding @ tensors["dense_1/kernel"] + tensors["dense_1/bias"]


@settings(max_examples=8)
@given(st.integers(0, 100), st.lists(st.integers(0, 15), min_size=5, max_size=5), st.integers(1, 3))
def test_the_fast_forms_are_exact_whichever_filters_are_dead(two_patches, seed, masks, stride):
    tensors = random_tensors(seed)
    for number, mask in enumerate(masks):
        dead = [bool(mask >> bit & 1) for bit in range(4)]
        tensors[f"{layer_name('conv2d', number)}/kernel"][..., dead] *= 1e-20
    expected = [plainly(tensors, patch, stride) for patch in two_patches]
    found = Network(tensors, stride=stride)(two_patches).logits
    np.testing.assert_allclose(found, expected, atol=2e-4)


@pytest.mark.slow
def test_the_spectrogram_is_librosas():
    expected = librosa.feature.melspectrogram(
        y=signal(), sr=RATE, n_fft=512, hop_length=256, n_mels=96, pad_mode="reflect"
    )
    found = compressed(mel_power(signal()))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, np.log10(1 + 10_000 * expected.T), atol=1e-3)


@given(st.integers(1, 700))
def test_patches_span_the_frames_and_few_frames_are_repeated(count):
    found = patches(np.arange(count, dtype=np.float32)[:, None])[..., 0]
    assert found.shape[1] == PATCH
    assert ((np.diff(found) - 1) % count == 0).all()
    assert found[0, 0] == 0
    assert len(np.unique(found)) >= 2 / 3 * count
    assert found.size <= max(PATCH, 4 / 3 * count)
