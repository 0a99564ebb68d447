"""Tempo, energy and speech, from stated features of the excerpts that `facets` hears."""

from segue.analysis.methods.contract import Sound
from segue.analysis.methods.facets.excerpts import EXCERPTS, RATE, excerpts
from segue.analysis.methods.facets.rhythm import tempo_of
from segue.analysis.methods.facets.spectra import Spectra, analyse
from segue.analysis.methods.traits.energy import energy
from segue.analysis.methods.traits.pulse import activity, pulse_clarity
from segue.analysis.methods.traits.speech import speech
from segue.track import SPOKEN, Traits


def hear_traits(sound: Sound) -> Traits:
    """Return the same traits as `facets` does. Raise AudioError if there is nothing to hear."""
    return traits_of(analyse(excerpts(sound), cutoff=RATE))


def traits_of(spectra: Spectra) -> Traits:
    heard = spectra.first(EXCERPTS)
    active, clarity = activity(heard), pulse_clarity(heard)
    spoken = round(speech(heard, clarity), 3)
    has_beat = active > 1 and clarity > 1 and spoken < SPOKEN
    tempo = round(tempo_of(heard), 1) if has_beat else None
    return Traits(tempo, round(energy(heard, active), 3), spoken)
