from pathlib import Path

import pytest

from segue.players.mpd.hearing import Hearing
from segue.track import Track


@pytest.mark.parametrize("mpds_length", [{}, {"duration": "0.000"}, {"duration": "540"}])
@pytest.mark.parametrize(("heard", "verdict"), [(10, "skipped"), (200, "accepted")])
def test_a_length_that_mpd_has_wrong_does_not_count(mpds_length, heard, verdict):
    status = {"songid": "1", "state": "play"} | mpds_length
    hearing = Hearing(status, 0, Track(id=1, path=Path("a.mp3"), duration=200))
    for now in (1, 2, heard):
        hearing.update(status | {"elapsed": now}, now)
    assert hearing.verdict({"songid": "2", "state": "play"}, heard) == verdict
