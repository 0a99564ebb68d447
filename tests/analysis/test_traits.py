import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.facets.method import Facets
from segue.analysis.traits import hear_traits
from segue.errors import AudioError
from tests.music import Samples, song, write

RATE = 16000
TIME = np.arange(42 * RATE) / RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))
VOWELS = [(730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410)]


def traits(samples, rate=RATE):
    return hear_traits(Samples(0.5 * samples / np.abs(samples).max(), rate))


def since(onsets):
    """Return, at each sample, the time since the last onset."""
    return TIME - onsets[np.searchsorted(onsets, TIME, "right") - 1]


def clicks(bpm):
    return NOISE * np.exp(-100 * (TIME % (60 / bpm)))


def chord(*pitches):
    return sum(np.sin(2 * np.pi * k * hz * TIME) / k for hz in pitches for k in range(1, 6))


def voice(seed, *, sung=False):
    """Return syllables from a source and a filter: short and gliding, or long and held."""
    rng, parts = np.random.default_rng(seed), []
    while sum(map(len, parts)) < len(TIME):
        length = int(RATE * rng.uniform(0.08, 0.25) * (4 if sung else 1))
        first, last = 2 ** (rng.integers(-4, 5, 2) / 12) * (220 if sung else 140)
        cycles = np.cumsum(np.geomspace(first, first if sung else last, length)) / RATE
        source = sum(np.sin(2 * np.pi * k * cycles) / k for k in range(1, 25))
        for formant in VOWELS[rng.integers(len(VOWELS))]:
            source = lfilter([1], [1, -1.94 * np.cos(2 * np.pi * formant / RATE), 0.97**2], source)
        hiss = np.diff(rng.standard_normal(rng.integers(2, 1500))) / 10
        pause = np.zeros(rng.choice([0, 300, 600, 5000]))
        parts += [hiss, source / source.std() * np.hanning(length) ** 0.5, pause]
    return np.concatenate(parts)[: len(TIME)]


@given(st.floats(52, 200))
def test_a_click_track_has_its_tempo(bpm):
    assert traits(clicks(bpm)).tempo == pytest.approx(bpm, rel=0.01)


@pytest.mark.parametrize("bpm", [84, 100, 128, 150])
def test_a_rock_beat_is_counted_in_quarter_notes(bpm):
    beat = 60 / bpm
    kick = np.sin(2 * np.pi * 70 * (TIME % beat)) * np.exp(-20 * (TIME % (2 * beat)))
    snare = NOISE * np.exp(-25 * ((TIME + beat) % (2 * beat))) / 3
    hat = np.gradient(NOISE) * np.exp(-80 * (TIME % (beat / 2))) / 10
    assert traits(kick + snare + hat).tempo == pytest.approx(bpm, rel=0.01)


def test_a_waltz_is_counted_in_beats_and_not_bars():
    accents = np.where(TIME // 0.4 % 3, 0.5, 1)
    assert traits(clicks(150) * accents).tempo == pytest.approx(150, rel=0.01)


def test_an_unsteady_player_keeps_a_tempo():
    onsets = np.arange(-1, 80) * 0.6 + np.random.default_rng(0).normal(0, 0.015, 81)
    assert traits(NOISE * np.exp(-30 * since(onsets))).tempo == pytest.approx(100, rel=0.02)


FREE_TIME = np.exp(-8 * since(np.cumsum(np.random.default_rng(0).gamma(4, 0.1, 200)) - 2))
NO_BEAT = {
    "noise": lambda: NOISE,
    "rumble": lambda: lfilter([1], [1, -0.99], NOISE),
    "tone": lambda: np.sin(2 * np.pi * 441 * TIME),
    "low drone": lambda: chord(55, 82.4),
    "held chord": lambda: chord(220, 277.2, 329.6),
    "swell": lambda: NOISE * (1.1 + np.sin(TIME)),
    "piano in free time": lambda: chord(220, 330) * FREE_TIME,
    "drums in free time": lambda: NOISE * FREE_TIME**3,
    "chant": lambda: voice(0, sung=True),
}


@pytest.mark.parametrize("kind", NO_BEAT)
def test_music_with_no_beat_has_no_tempo_and_is_not_speech(kind):
    heard = traits(NO_BEAT[kind]())
    assert heard.tempo is None
    assert heard.speech < 0.1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hiss", [0, 0.05])
def test_talk_is_speech_and_has_no_tempo(seed, hiss):
    heard = traits(voice(seed) + hiss * NOISE)
    assert heard.speech > 0.5
    assert heard.tempo is None


def test_talk_over_a_beat_is_music():
    heard = traits(voice(0) + 3 * NOISE * np.exp(-25 * (TIME % (60 / 92))))
    assert heard.speech < 0.5
    assert heard.tempo == pytest.approx(92, rel=0.01)


def test_energy_grows_with_drums_and_their_pace():
    held = chord(220, 330) * np.exp(-(TIME % 2))
    slow, fast = (held + 2 * NOISE * np.exp(-20 * (TIME % gap)) for gap in (1, 0.15))
    energies = [traits(samples).energy for samples in (held, slow, fast)]
    assert energies == sorted(energies)
    assert energies[0] < 0.1 < 0.8 < energies[2]


def test_steady_noise_is_calm():
    assert traits(NOISE).energy < 0.2


@pytest.mark.parametrize("name", ["a.mp3", "a.opus", "a.m4a"])
@pytest.mark.parametrize("style", ["plucked", "dance"])
def test_volume_and_codec_change_nothing(style, name, tmp_path):
    samples = song(style, seconds=20)
    original = hear_traits(Samples(samples))
    assert hear_traits(Samples(samples / 300 + 0.01)) == pytest.approx(original, abs=0.002)
    with open_audio(
        write(tmp_path / name, soxr.resample(samples / 4, 44100, 32000), 32000)
    ) as file:
        copy = hear_traits(DecodedSound(file))
    assert copy.tempo == pytest.approx(original.tempo, rel=0.01)
    assert copy[1:3] == pytest.approx(original[1:3], abs=0.06)


def test_facets_hears_the_same_traits_on_its_way():
    sound = Samples(song("dance"))
    assert Facets().describe(sound).traits == hear_traits(sound)


@given(st.floats(1, 5), st.floats(1, 9000), st.floats(0, 1), st.floats(0, 50))
@pytest.mark.filterwarnings("error")
def test_any_sound_has_traits_in_range(seconds, hz, noise, decay):
    samples = np.sin(2 * np.pi * hz * TIME[: 5 * RATE] + 1) + noise * NOISE[: 5 * RATE]
    samples *= np.exp(-decay * (TIME[: 5 * RATE] % 0.4))
    try:
        tempo, energy, speech, *_ = traits(samples[: int(seconds * RATE)])
    except AudioError as error:
        assert "silent" in str(error)  # noqa: PT017
    else:
        assert tempo is None or 50 <= tempo <= 220
        assert 0 <= energy <= 1
        assert 0 <= speech <= 1
