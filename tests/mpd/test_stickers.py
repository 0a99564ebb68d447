"""Ratings from a real MPD's stickers."""

from contextlib import closing

import pytest

from segue.mpd.client import MpdError
from segue.store import Store
from segue.store.ratings import Rating, Ratings
from tests.mpd_server import SILENT

STICKERS = {
    "organ/organ1": ({"rating": 7, "like": 0}, Rating(3.5)),
    "organ/organ2": ({"like": 2, "rating": 0}, Rating(5)),
    "organ/organ3": ({"like": 0}, Rating(1)),
    "dance/dance0": ({"playCount": 12, "lastPlayed": 1700000000}, Rating(None, 12, 1700000000)),
    "dance/dance1": ({"playcount": 3, "rating": "10"}, Rating(5, 3)),
    "dance/dance2": ({"like": 1, "playCount": 0, "elapsed": 4}, None),
    "dance/dance3": ({"rating": "good", "playCount": "1e99", "lastPlayed": "nan"}, None),
    "dance/dance4": ({"rating": 255, "playCount": -1}, None),
}


@pytest.fixture
def stickered(listen, tmp_path):
    listener = listen(output=f'{SILENT}\nsticker_file "{tmp_path}/stickers"')
    for name, (stickers, _) in STICKERS.items():
        for sticker in stickers.items():
            listener.mpd.sticker_set("song", f"{name}.flac", *sticker)
    return listener


@pytest.mark.parametrize("at_once", [100, 10, 2], ids=["all", "by folder", "by song"])
def test_it_reads_what_the_clients_write(stickered, library, monkeypatch, at_once):
    monkeypatch.setattr("segue.mpd.stickers._MOST_AT_ONCE", at_once)
    stored = {}
    monkeypatch.setattr(Ratings, "replace", lambda _, source, new: stored.update({source: new}))
    result = library.mpd.import_stickers(environment={"MPD_HOST": str(stickered.server.socket)})
    music = stickered.server.music
    assert stored["mpd"] == {
        library.track(music / f"{name}.flac").id: rating
        for name, (_, rating) in STICKERS.items()
        if rating
    }
    assert result == (5, [])


def test_the_radio_reads_them_when_it_starts(stickered, library):
    library.forget("organ 3")
    stickered.tune_in("organ 0")
    assert library.track("organ 1").rating == 3.5
    stickered.mpd.sticker_delete("song", "organ/organ1.flac")
    result = library.mpd.import_stickers(environment={"MPD_HOST": str(stickered.server.socket)})
    assert (result.unmatched, library.track("organ 1").rating) == (["organ/organ3.flac"], None)


def test_an_mpd_without_stickers_erases_nothing(listen, library):
    with closing(Store(library.folder)) as store:
        store.ratings.replace("mpd", {library.track("organ 1").id: Rating(4)})
    listener = listen()
    with pytest.raises(MpdError, match="sticker_file"):
        library.mpd.import_stickers(environment={"MPD_HOST": str(listener.server.socket)})
    listener.tune_in("organ 0")
    assert library.track("organ 1").rating == 4
