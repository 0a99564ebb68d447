"""A track hidden in the pregap of a disc's first track."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from segue.analysis.audio.cue import Cut
from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.sound import DecodedSound
from segue.tags import values_in

_SHORTEST_SECONDS = 4  # As for any track of a CD.
_QUIETEST_LEVEL = 10 ** (-50 / 20)  # Above dither, hiss and the lead-in of a record.
_RATE = 8000


def hidden_track(decoder: Decoder, cuts: Sequence[Cut]) -> list[Cut]:
    """Return the cut for what comes before track 1, if that is more than a pause."""
    first = cuts[0].tags
    end = cuts[0].start or 0
    if end < _SHORTEST_SECONDS or first.track_number != 1:
        return []
    pregap = DecodedSound(decoder, 0, end)
    seconds = (pregap.read(second, 1, _RATE) for second in range(int(end)))
    heard = (second for second in seconds if len(second) and second.std() > _QUIETEST_LEVEL)
    if len(list(islice(heard, _SHORTEST_SECONDS))) < _SHORTEST_SECONDS:
        return []
    artist = first.album_artist or first.artist
    tags = replace(first, title="Hidden track", artist=artist, artists=values_in(artist))
    return [Cut(0.0, end, replace(tags, track_number=None, composer=None, track_gain=None))]
