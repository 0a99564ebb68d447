"""Endless queues and one-off mixes, as each app asks for them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from segue.servers import apps
from tests.programs import eventually
from tests.servers.catalogue import make_copies
from tests.servers.fixtures import connect
from tests.servers.relay.apps import App, Front, style, titles
from tests.servers.stand_in import MediaFile

V1, V2 = "getSimilarSongs", "getSimilarSongs2"
BEGUN, MIDDLE, ENDING, OVER, LONG_AGO = 1, 100, 195, 201, 3600


@pytest.fixture
def long_songs(shelf, navidrome, database):
    database.rows("UPDATE tracks SET duration = 200")
    for file in navidrome.files.values():
        file.duration = 200


@pytest.mark.usefixtures("long_songs")
def test_a_queue_gets_a_short_batch_and_a_mix_what_it_asks_for(relay, song, database):
    cases = [
        ("Tempus", V2, "artistId", 25, BEGUN, 5),
        ("Tempus", V1, "id", 25, BEGUN, 5),
        ("Tempus", V1, "id", 30, BEGUN, 30),
        ("Tempus", V2, "artistId", 20, BEGUN, 20),
        ("supersonic", V2, "artistId", 40, ENDING, 5),
        ("supersonic", V2, "artistId", 40, MIDDLE, 40),
        ("supersonic", V1, "id", 40, ENDING, 40),
        ("supersonic", V1, "id", 30, BEGUN, 30),
        ("Amperfy", V2, "id", 39, OVER, 3),
        ("Amperfy", V2, "id", 39, MIDDLE, 39),
        ("Amperfy", V2, "id", 39, LONG_AGO, 39),
        ("Feishin", V1, "id", 5, BEGUN, 5),
        ("Feishin", V1, "id", 20, BEGUN, 20),
        ("DSub", V2, "artistId", 40, BEGUN, 40),
        ("NavidromeUI", V2, "id", 40, BEGUN, 40),
        ("jellytoast", V2, "id", 25, MIDDLE, 3),
        ("jellytoast", V2, "id", 40, BEGUN, 40),
        ("another", V1, "id", 40, BEGUN, 3),
        ("another", V2, "albumId", 40, MIDDLE, 40),
    ]
    for name, call, by, count, seconds, expected in cases:
        relay.registry._trackers.clear()
        database.rows("DELETE FROM sessions")
        app = App(relay, name)
        app.begin(song["organ1"], seconds)
        songs = titles(app.similar(song["organ1"][by], count, call))
        assert len(songs) == len(set(songs)) == expected, (name, call, by, count, seconds)


def test_a_mix_of_another_song_or_by_another_call_leaves_the_queue_alone(relay, app, song):
    app.begin(song["organ1"])
    batch = app.similar(song["organ1"]["id"], 25)
    app.hear_out(batch[0])
    assert len(app.similar(song["dance1"]["id"], 25)) == 25
    assert len(app.similar(batch[0]["id"], 30, V1)) == 30
    app.hear_out(batch[1])
    app.begin(batch[2])
    assert len(app.similar(batch[2]["id"], 25)) == 3
    assert [verdict for _, verdict in relay.plays()] == ["seed", "accepted", "accepted", None]


@pytest.mark.parametrize(("name", "by"), [("Tempus", "artistId"), ("another", "id")])
def test_the_queue_turns_to_what_is_liked(relay, song, name, by):
    radio = App(relay, name).listen(song["organ1"], lambda it: style(it) == "dance", by=by)
    heard = list(islice(radio, 28))
    assert len(set(titles(heard))) == 28
    first = next(n for n, each in enumerate(heard) if style(each) == "dance")
    assert sum(style(each) == "dance" for each in heard[first + 5 : first + 13]) >= 7
    assert [verdict for _, verdict in relay.plays()].count("seed") == 1


def test_a_batch_keeps_artists_apart_and_copies_out(relay, shelf, app, song):
    make_copies(shelf, *(shelf.track(title).id for title in ("organ5", "organ9", "organ13")))
    mix = app.similar(song["organ1"]["id"], 12)
    assert len({"organ5", "organ9", "organ13"} & {*titles(mix)}) == 1
    for place in range(len(mix) - 3):
        assert len({each["artist"] for each in mix[place : place + 4]}) == 4


def test_a_mix_that_is_played_becomes_the_radio_and_goes_on(relay, app, song):
    app.begin(song["dance1"], 1)
    mix = app.similar(song["organ1"]["id"], 11)
    app.begin(mix[0], 1)
    for each in mix[1:]:
        app.hear_out(each)
    more = app.similar(mix[-1]["id"], 11)
    assert len(more) == 3
    assert not {*titles(more)} & {*titles(mix), "organ1"}
    assert relay.plays()[:3] == [("dance1", None), ("organ1", "seed"), (mix[0]["title"], "skipped")]

    again = App(relay, "another app").similar(song["organ1"]["id"], 11)
    assert mix[0]["title"] not in titles(again)
    assert App(relay, user="guest").similar(song["organ1"]["id"], 11) == mix


def test_a_queue_that_repeats_its_first_seed_goes_on(relay, song):
    app, seed = App(relay, "jellytoast"), song["organ1"]["id"]
    queue = app.similar(seed, 6)
    for place in range(4):
        app.begin(queue[place], 1)
        queue += app.similar(seed, 25)
    assert len(set(titles(queue))) == 6 + 4 * 3


def test_a_refill_waits_for_the_report_that_came_before_it(relay, navidrome, app, song):
    go = threading.Event()
    navidrome.requests.clear()
    navidrome.interfere = lambda _: go.wait() and None if len(navidrome.requests) == 1 else None
    with ThreadPoolExecutor() as pool:
        pool.submit(app.begin, song["organ1"])
        eventually(lambda: navidrome.requests)
        batch = pool.submit(app.similar, song["organ1"]["id"], 25)
        eventually(lambda: len(navidrome.requests) > 1)
        go.set()
    assert len(batch.result()) == 3


def test_an_app_that_lets_a_short_batch_run_out_gets_whole_mixes(app, song):
    app.begin(song["organ1"])
    for each in app.similar(song["organ1"]["id"], 20):
        app.hear_out(each)
    app.wait(300)
    app.begin(song["dance1"])
    assert len(app.similar(song["dance1"]["id"], 20)) == 20


def test_a_pause_in_the_last_song_is_not_a_queue_that_ran_out(app, song):
    app.begin(song["organ1"])
    for each in app.similar(song["organ1"]["id"], 20):
        app.begin(each, 1)
    app.report(each, "paused", 1, 300)
    app.begin(song["dance1"])
    assert len(app.similar(song["dance1"]["id"], 20)) == 3


def test_a_song_of_ones_own_begins_a_new_radio(relay, app, song):
    list(islice(app.listen(song["organ1"], bool), 5))
    assert set(map(style, islice(app.listen(song["dance1"], bool), 7))) == {"dance"}


def test_a_queue_goes_on_after_segue_restarts(relay, shelf, song):
    app = App(relay, "Tempus")
    radio = app.listen(song["organ1"], bool, by="artistId")
    heard = list(islice(radio, 8))
    with Front(shelf, relay.clock).listening() as app.front, app.front.http:
        heard += islice(radio, 7)
    assert len(set(titles(heard))) == 15
    assert [verdict for _, verdict in relay.plays()].count("seed") == 1


def test_weeks_of_listening_wear_nothing_out(relay, shelf, song, monkeypatch, database):
    """Each day takes a third of the songs that the listener likes."""
    monkeypatch.setattr(time, "time", relay.clock)
    (shelf.folder / "rules.toml").write_text("spacing = 0")  # There are only four such artists.
    app, queue, heard = App(relay, "Tempus"), [song["organ1"]], []
    for _ in range(14):
        for _ in range(5):
            app.begin(on := queue.pop(0))
            queue = queue or app.similar(on["artistId"], 25)
            app.leave(on, style(on) == "organ")
            heard.append(style(on))
        app.wait(25 * 3600)
    assert heard[-30:].count("organ") >= 27
    assert database.value("SELECT count(*) FROM sessions JOIN radios") == 1


def test_a_queue_outlasts_the_library_and_a_session_stays_small(relay, app, song, monkeypatch):
    monkeypatch.setattr(apps, "_MOST_PLAYS", 60)
    on = song["organ1"]
    app.begin(on)
    for _ in range(25):
        batch = app.similar(on["id"], 25)
        assert batch
        for on in batch:
            app.hear_out(on)
    assert len(relay.registry.trackers("relay")[0].app_session.find().trail()) <= 48


def test_a_user_gets_only_what_they_may_see(relay, navidrome, song):
    for file in navidrome.files.values():
        file.hidden_from = ("guest",) if file.title[:-1] in ("organ", "organ1", "plucked") else ()
    navidrome.titled("organ1").hidden_from = ()
    seen = {file.title for file in navidrome.visible("guest")}
    guest, seed = App(relay, user="guest"), song["organ1"]
    mix = titles(guest.similar(seed["id"], 15))
    near = guest.call("getSonicSimilarTracks", id=seed["id"], count=15)["sonicMatch"]
    ends = {"startSongId": seed["id"], "endSongId": song["dance1"]["id"]}
    path = guest.call("findSonicPath", **ends, count=6)["sonicMatch"]
    for found, n in [
        (mix, 15),
        *((titles(m["entry"] for m in it), n) for it, n in [(near, 15), (path, 6)]),
    ]:
        assert len(seen & {*found}) == len(found) == n
    artists = guest.call("getArtistInfo2", id=seed["artistId"], count=3)["artistInfo2"]
    assert len(artists["similarArtist"]) == 3
    assert not any("organ" in each["name"] for each in artists["similarArtist"])
    assert guest.similar(song["organ2"]["id"], 5) == []
    assert guest.answer("getSonicSimilarTracks", id=song["organ2"]["id"])["error"]["code"] == 70


def test_the_servers_biography_stays_and_its_folders_name_similar_artists(navidrome, app, song):
    info = {"biography": "Née <à> Liège", "similarArtist": [{"id": "-1", "name": "Other"}]}
    navidrome.do_getArtistInfo = lambda asked: {"artistInfo": info}
    artists = [{"id": f"folder{n}", "name": f"Organ Band {n}"} for n in range(4)]
    navidrome.do_getIndexes = lambda asked: {"indexes": {"index": [{"artist": artists}]}}
    found = app.call("getArtistInfo", id=song["organ1"]["artistId"])["artistInfo"]
    assert found["biography"] == info["biography"]
    assert sorted(found["similarArtist"], key=str) == artists[1:]


def test_the_server_answers_what_segue_cannot_and_a_sync_is_begun(relay, shelf, navidrome, app):
    own = {"song": [{"id": "x", "title": "the server's choice"}]}
    navidrome.do_getSimilarSongs2 = lambda asked: {"similarSongs2": own}
    seed = navidrome.titled("organ1")
    assert app.similar(seed.id, "many") == own["song"]
    assert relay.syncs == 0
    navidrome.renumber()
    new = navidrome.add(MediaFile("/music/new.mp3", "new"))
    assert app.similar(seed.id, 5) == app.similar(new.id, 5) == own["song"]
    assert relay.syncs == 1
    shelf.sync()
    assert len(app.similar(seed.id, 5)) == 5
    shelf.disconnect()
    assert app.similar(seed.id, 5) == own["song"]
    shelf.sync(connect(shelf, navidrome))
    assert len(app.similar(seed.id, 5)) == 5


def test_songs_that_have_gone_or_lost_their_number_are_left_out(relay, navidrome, app, song):
    first, second, *_ = app.similar(song["organ1"]["id"], 5)
    del navidrome.files[first["id"]]
    navidrome.files[second["id"]] = MediaFile("/a.mp3", "talk", duration=900, id=second["id"])
    mix = app.similar(song["organ1"]["id"], 5)
    assert list(map(style, mix)) == ["organ"] * 5
    assert relay.syncs == 1
