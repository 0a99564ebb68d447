"""Real servers behind the relay, a real client before it, and the protocol's own schema."""

import json
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import libopensonic
import pytest

from tests.servers.real import USERS, Supysonic
from tests.servers.relay.apps import App, style, titles
from tests.servers.schema import validate

NAMESPACE = "{http://subsonic.org/restapi}"

pytestmark = pytest.mark.slow


@pytest.fixture(params=["supysonic", "maneki"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def relay(relay_to, server):
    return relay_to(server)


def artist_id(server, song):
    """maneki's songs do not tell."""
    return server.call("getAlbum", id=song["albumId"])["album"]["artistId"]


def calls(server):
    songs = server.songs()
    one, other = songs["organ1"], songs["dance2"]
    one["artistId"] = artist_id(server, one)
    for name in ("getSimilarSongs", "getSimilarSongs2"):
        for kind in ("id", "albumId", "artistId"):
            yield name, {"id": one[kind], "count": 7}, "s" + name[4:], "song"
    yield "getArtistInfo2", {"id": one["artistId"], "count": 2}, "artistInfo2", "similarArtist"
    yield "getSonicSimilarTracks", {"id": one["id"], "count": 7}, None, "sonicMatch"
    ends = {"startSongId": one["id"], "endSongId": other["id"]}
    yield "findSonicPath", ends | {"count": 7}, None, "sonicMatch"


def test_answers_fit_the_schema_and_agree_in_xml_and_json_by_get_and_post(relay, server, app):
    for name, asked, part, item in calls(server):
        answer = app.get(name, f="json", **asked).json()
        validate(name, answer)
        content = answer["subsonic-response"]
        items = (content[part] if part else content)[item]
        assert len(items) == asked["count"], name
        ids = [each.get("entry", each)["id"] for each in items]

        posted = relay.http.post(f"{relay.url}/rest/{name}", data=app.login | asked)
        root = ElementTree.fromstring(posted.content)
        assert (root.tag, root.get("status")) == (f"{NAMESPACE}subsonic-response", "ok")
        path = [part, item] if part else [item, "entry"]
        elements = root.findall("/".join(NAMESPACE + each for each in path))
        assert [each.get("id") for each in elements] == ids, name
        if not part:
            scores = [float(each.text) for each in root.iter(f"{NAMESPACE}similarity")]
            assert scores == [each["similarity"] for each in items]

    extensions = relay.http.get(f"{relay.url}/rest/getOpenSubsonicExtensions?f=json").json()
    validate("getOpenSubsonicExtensions", extensions)
    listed = extensions["subsonic-response"]["openSubsonicExtensions"]
    assert {"name": "sonicSimilarity", "versions": [1]} in listed
    validate("findSonicPath", app.get("findSonicPath", f="json").json())
    script = app.get("getSimilarSongs", f="jsonp", callback="go", id=ids[0], count=2).text
    assert len(json.loads(script[3:-2])["subsonic-response"]["similarSongs"]["song"]) == 2


def test_a_client_library_browses_streams_and_teaches_the_radio(relay, server, music):
    client = libopensonic.Connection(
        "http://127.0.0.1",
        "guest",
        USERS["guest"],
        port=relay.port,
        legacy_auth=isinstance(server, Supysonic),
    )
    try:
        assert client.ping()
        songs = server.songs()
        seed = client.get_song(songs["organ1"]["id"])
        assert client.stream(seed.id, tformat="raw").content
        mix = client.get_similar_songs2(seed.id, 12)
        assert [each.title[:5].lower() for each in mix] == ["organ"] * 12
        matches = client.get_sonic_similar_tracks(seed.id, 5)
        scores = [each.similarity for each in matches]
        assert scores == sorted(scores, reverse=True)
        assert 0 < scores[-1] < scores[0] <= 1
        path = client.find_sonic_path(seed.id, songs["dance2"]["id"], 5)
        assert [path[0].entry.title.lower(), path[0].similarity] == ["organ1", 1]
        assert path[-1].entry.title.lower() == "dance2"
        similar = client.get_artist_info2(artist_id(server, songs["organ1"]), 3).similar_artist
        if isinstance(server, Supysonic):
            assert {each.name for each in similar} == {f"organ band {n}" for n in (1, 2, 3)}
        else:  # maneki takes the top folders for artists.
            assert {each.name.lower() for each in similar} == {"plucked", "dance"}
        assert relay.plays("guest") == []

        for each in mix[:2]:
            client.scrobble(each.id, submission=False)
            relay.clock.now += 1
        client.scrobble(mix[1].id)
    finally:
        client.cleanup()
    learned = [
        ("organ1", "seed"),
        (mix[0].title.lower(), "skipped"),
        (mix[1].title.lower(), "accepted"),
    ]
    assert (relay.plays("guest"), relay.plays()) == (learned, [])


def test_songs_ranges_and_refusals_come_as_the_server_gives_them(relay, server, app):
    songs = server.songs()
    mix = app.similar(songs["plucked3"]["id"], 3)
    assert mix == [server.call("getSong", id=each["id"], c="some app")["song"] for each in mix]

    asked = app.login | {"id": mix[0]["id"]}
    direct, relayed = (
        relay.http.get(f"{url}/rest/stream", params=asked, headers={"range": "bytes=100-1099"})
        for url in (server.url, relay.url)
    )
    assert (relayed.status_code, len(relayed.content)) == (206, 1000)
    assert relayed.content == direct.content
    assert relayed.headers["content-range"] == direct.headers["content-range"]

    stranger = App(relay, password="wrong")
    for name in ("getSimilarSongs2", "getSonicSimilarTracks", "getArtistInfo2", "scrobble"):
        assert stranger.answer(name, id=mix[0]["id"])["error"]["code"] == 40
    assert relay.plays() == []


@pytest.mark.parametrize("server", ["supysonic"], indirect=True)
def test_an_app_that_browses_by_folder_gets_mixes_and_artists(relay, server, app):
    [organ] = [
        artist
        for index in app.call("getIndexes")["indexes"]["index"]
        for artist in index["artist"]
        if artist["name"] == "organ"
    ]
    assert set(map(style, app.similar(organ["id"], 8, "getSimilarSongs"))) == {"organ"}


@pytest.mark.parametrize("use", ["artistId", "albumId", "id", "report"])
def test_any_use_of_a_new_id_begins_a_sync(relay_to, shelf, supysonic, use, database):
    relay = relay_to(supysonic)
    for column in ("song", "album", "artist"):
        database.rows(f"UPDATE server_songs SET {column} = 'old' || {column}")
    app, song = App(relay), supysonic.songs()["organ1"]
    app.begin(song) if use == "report" else app.get("getSimilarSongs2", id=song[use])
    assert relay.syncs == 1


@pytest.mark.parametrize("server", ["supysonic"], indirect=True)
def test_a_second_login_in_one_call_cannot_speak_for_another_user(relay, server, app):
    """supysonic checks the header, and takes no notice of the name in the address."""
    asked = app.login | {"p": "wrong", "id": server.songs()["organ1"]["id"], "f": "json"}
    answer = relay.http.get(
        f"{relay.url}/rest/scrobble", params=asked, auth=("guest", USERS["guest"])
    )
    assert answer.json()["subsonic-response"]["status"] == "ok"
    assert relay.plays() == relay.plays("guest") == []


@pytest.mark.parametrize("server", ["supysonic"], indirect=True)
def test_two_users_at_once_each_hear_what_they_would_alone(relay, server, shelf, database):
    """They start from the same song in the same app, and the one skips what the other likes."""
    seed = server.songs()["organ1"]
    tastes = {"owner": lambda it: style(it) == "organ", "guest": lambda it: style(it) != "organ"}

    def listen(user):
        app = App(relay, "Tempus", user)
        app.wait = lambda seconds: None  # The clock is shared, so it ticks by itself.
        radio = app.listen(seed, tastes[user], by="artistId")
        return titles(next(radio) for _ in range(14))

    relay.clock.tick = 0.001
    with ThreadPoolExecutor() as pool:
        together = dict(zip(tastes, pool.map(listen, tastes), strict=True))
    assert together["owner"] != together["guest"]
    for user in tastes:
        assert [title for title, _ in relay.plays(user)] == together[user]
    for user in tastes:
        for table in ("sessions", "plays"):
            database.rows(f"DELETE FROM {table}")
        relay.registry._trackers.clear()
        assert listen(user) == together[user]
