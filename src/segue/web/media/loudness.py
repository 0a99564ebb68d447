"""How much to turn a track up or down, so that all play equally loud."""

from functools import lru_cache

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.dsp.replaygain import BLOCK, RATE, ReplayGain
from segue.track import Track

_EXCERPTS, _SECONDS = 10, 2.0


@lru_cache(maxsize=1024)
def gain(track: Track) -> float:
    """Return the ReplayGain in dB, from excerpts spread over the track."""
    meter, heard = ReplayGain(), 0
    with open_audio(track.path, exact=track.start is not None) as decoder:
        sound = DecodedSound(decoder, track.start, track.end)
        stride = sound.duration / _EXCERPTS
        seconds = min(_SECONDS, stride)
        for number in range(_EXCERPTS):
            samples = sound.read((number + 0.5) * stride - seconds / 2, seconds, RATE)
            meter.add(samples)
            heard += len(samples)
    return meter.gain() if heard >= BLOCK else 0.0
