import pytest

from segue.analysis.musicnn.network import TAGS
from segue.analysis.musicnn.tagger import EVIDENCE, vocals, words
from segue.vocabulary import WORDS, words_in

NOTHING = {f"{network}/{tag}": 0.0 for network, tags in TAGS.items() for tag in tags}


@pytest.mark.parametrize("word", WORDS)
def test_a_word_fits_from_its_threshold_up(word):
    threshold, tag, *_ = EVIDENCE[word]
    assert words_in(words(NOTHING | {tag: 1.001 * threshold})) == [word]
    assert words_in(words(NOTHING | {tag: 0.999 * threshold})) == []


def test_classical_music_is_not_taken_for_jazz():
    tags = NOTHING | {"MSD/jazz": 0.5}
    assert words_in(words(tags)) == ["jazz"]
    assert words_in(words(tags | {"MTT/classical": 0.5})) == ["classical"]


def test_vocals_weigh_a_voice_against_its_absence():
    assert vocals(NOTHING) == 0
    assert vocals(NOTHING | {"MTT/vocal": 0.2, "MSD/instrumental": 0.01}) > 0.9
    assert vocals(NOTHING | {"MTT/vocal": 0.01, "MSD/instrumental": 0.2}) < 0.2
    assert vocals(NOTHING | {"MTT/vocal": 0.005, "MSD/electronic": 0.5}) < 0.5
