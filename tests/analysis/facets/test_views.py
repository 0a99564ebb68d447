import librosa
import numpy as np
import pytest

from segue.analysis.facets import views
from segue.analysis.facets.description import FUNCTIONS
from segue.analysis.facets.excerpts import RATE
from segue.analysis.facets.method import VIEWS
from segue.analysis.facets.spectra import NOTES, SEMITONES, analyse

TIME = np.arange(7 * RATE) / RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


def spectra_of(samples, cutoff=4000):
    return analyse([samples.astype(np.float32)] * 3, cutoff)


def hertz(note):
    return 440 * 2 ** ((np.asarray(note) - 69) / 12)


def chord(*notes):
    return sum(np.sin(2 * np.pi * hertz(note) * TIME) for note in notes)


def test_views_have_the_sizes_in_the_layout():
    spectra = spectra_of(NOISE)
    sizes = [sum(part[0].size for part in view(spectra)) for view in FUNCTIONS]
    assert sizes == [size for views in VIEWS.values() for size in views.values()]


@pytest.mark.slow
def test_mel_bands_and_mfccs_match_librosa():
    spectra = spectra_of(NOISE)
    bands = {"n_mels": 48, "fmin": 30, "fmax": 7300, "htk": True, "norm": None}
    power = librosa.feature.melspectrogram(
        y=NOISE, sr=RATE, n_fft=768, hop_length=512, center=False, **bands
    )
    np.testing.assert_allclose(np.exp(spectra.mel[0]), power / power.mean(), rtol=0.01, atol=0.003)
    expected = librosa.feature.mfcc(S=spectra.mel[0], n_mfcc=20)
    np.testing.assert_allclose(spectra.mfcc[0], expected, atol=1e-4)


@pytest.mark.parametrize("note", [45, 69, 81, 82, 100])
def test_a_tone_lands_on_its_semitone(note):
    spectra = spectra_of(chord(note))
    assert SEMITONES[spectra.semitones[0].mean(axis=1).argmax()] == note
    assert NOTES[spectra.notes[0].mean(axis=1).argmax()] == note


def test_the_low_passed_copy_is_like_a_real_one():
    low_passed = np.fft.irfft(np.fft.rfft(NOISE) * (np.fft.rfftfreq(len(NOISE), 1 / RATE) < 4000))
    real, full, dull = spectra_of(low_passed).mel[0], *spectra_of(NOISE).mel[[0, -1]]
    assert np.abs(dull - real).mean() < 0.1 * np.abs(full - real).mean()


@pytest.mark.parametrize("root", [60, 65])
def test_a_melody_is_known_by_its_steps_in_any_key(root):
    rising_by_thirds = root + 4 * (TIME // 0.384 % 6)
    melody = np.sin(2 * np.pi * np.cumsum(hertz(rising_by_thirds)) / RATE)
    assert views.melodic_intervals(spectra_of(melody))[0][0].argmax() - 12 == -4


def test_a_fifth_is_seven_semitones():
    [together] = views.interval_cooccurrence(spectra_of(chord(62, 69)))
    assert 1 + together[0, 1:].argmax() == 7


def test_the_onset_autocorrelation_peaks_at_the_beat():
    beats = NOISE * np.exp(-20 * (TIME % 0.5))
    periods = np.geomspace(0.1, 2.5, 26)[1:16]  # Short of two beats, which match as well.
    assert periods[
        views.onset_autocorrelation(spectra_of(beats))[-1][0, :15].argmax()
    ] == pytest.approx(0.5, rel=0.08)


def test_a_loop_repeats_and_noise_does_not():
    loop, noise = (views.self_similarity(spectra_of(x)) for x in (np.tile(NOISE[:8192], 14), NOISE))
    assert np.max(loop[:10], axis=0).min() > 0.95
    assert np.max(noise[:10]) < 0.5


def test_partials_that_rise_and_fall_glide_in_opposite_ways():
    phase = 2 * np.pi * np.cumsum(150 * 2 ** (TIME % 1)) / RATE
    rising = sum(np.sin(partial * phase) for partial in range(1, 12))
    up, down, steady = (
        spectra_of(x).partials.glide[0, 1:4].mean() for x in (rising, rising[::-1], chord(62, 69))
    )
    assert up < -0.5 < 0.5 < down
    assert abs(steady) < 0.05


def test_held_notes_persist_and_noise_does_not():
    held, noise = (
        views.partial_persistence(spectra_of(x))[-1][0] for x in (chord(*range(50, 105, 5)), NOISE)
    )
    assert held.min() > 0.9
    assert np.abs(noise).max() < 0.1


@pytest.mark.parametrize("beat", [0.45, 0.6])
@pytest.mark.parametrize(("between", "part", "other"), [(1 / 2, 2, 3), (2 / 3, 3, 2)])
def test_swing_differs_from_straight_time_at_any_tempo(beat, between, part, other):
    hits = np.exp(-60 * (TIME % beat)) + 0.2 * np.exp(-60 * ((TIME - between * beat) % beat))
    profile = views.metrical_profile(spectra_of(NOISE * hits))[0][0].mean(axis=0)
    assert profile[part] > 0.25 > 0.05 > profile[other]


def test_the_register_covariance_shows_which_registers_move_together():
    low = np.fft.irfft(np.fft.rfft(NOISE) * (np.fft.rfftfreq(len(NOISE), 1 / RATE) < 1700))
    swell = np.exp(np.sin(2 * np.pi * TIME))
    together, opposed = (
        views.register_log_covariance(spectra_of(low * swell + (NOISE - low) * high))[0][0, 6]
        for high in (swell, 1 / swell)
    )
    assert opposed < 0 < together
