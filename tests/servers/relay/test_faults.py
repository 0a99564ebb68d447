"""What the relay and the plugin's routes log, and how they go on after a fault in Segue."""

import hashlib
import re
from base64 import b64encode

import pytest

from segue.servers.catalogue import Catalogue
from segue.servers.client.contract import Logins
from segue.servers.plugin import answering_plugins
from tests.logs import terminal_log
from tests.programs import eventually
from tests.servers.fixtures import connect
from tests.servers.relay.apps import App, Front
from tests.servers.stand_in import Reply

TOKEN = "the-plugins-token"


def raising(kind, *arguments):
    def fail(*_):
        raise kind(*arguments)

    return fail


@pytest.mark.parametrize("kind", [KeyError, ValueError, ZeroDivisionError])
@pytest.mark.parametrize("call", ["getSimilarSongs", "scrobble"])
def test_a_fault_is_logged_and_the_server_answers(
    navidrome, app, song, verbose_log, monkeypatch, kind, call
):
    monkeypatch.setattr(Catalogue, "seed", raising(kind, "a slip"))
    navidrome.do_getSimilarSongs = lambda asked: {"similarSongs": {}}
    app.call(call, id=song["organ1"]["id"])
    assert navidrome.requests[-1].path == f"/rest/{call}.view"
    shown = verbose_log.getvalue()
    assert re.search(rf"(?s)Traceback.*calls\.py.*{kind.__name__}: '?a slip", shown)
    line = f"{call} from owner in some app: passed on, as Segue failed, HTTP 200 in "
    eventually(lambda: line in verbose_log.getvalue())


@pytest.mark.parametrize("where", ["relay.users.Caller.check", "relay.protocol.Node.response"])
def test_so_is_a_fault_before_or_after_the_work(
    navidrome, app, song, plain_log, monkeypatch, where
):
    monkeypatch.setattr(f"segue.servers.{where}", raising(KeyError))
    navidrome.do_getSimilarSongs = lambda asked: {"similarSongs": {}}
    for _ in range(2):
        assert app.similar(song["organ1"]["id"], 3, "getSimilarSongs") == []
    assert plain_log.getvalue().count("This is a fault in Segue (KeyError)") == 1


@pytest.mark.parametrize("odd", [{"duration": "9" * 5000}, {"title": "\ud800"}, {"duration": []}])
def test_an_odd_answer_from_the_server_is_no_fault(navidrome, app, song, plain_log, odd):
    get_song = navidrome.do_getSong
    navidrome.do_getSong = lambda asked: {"song": get_song(asked)["song"] | odd}
    assert len(app.similar(song["organ1"]["id"], 3)) == 3
    assert plain_log.getvalue() == ""


def test_verbose_tells_of_each_call_and_verdict(navidrome, app, song, verbose_log):
    first = song["organ8"]
    app.similar(first["id"], 3)
    app.get("getSimilarSongs", id="unknown")
    app.get("getSimilarSongs", id=first["id"], count="many")
    app.get("ping")
    app.begin(first, 2)
    app.begin(song["dance8"])
    navidrome.interfere = lambda request: Reply(503)
    app.get("getSimilarSongs2", id=first["id"])
    shown = re.sub(r"in \d+ ms", "in N ms", verbose_log.getvalue())
    for line in [
        "GET getSong to the server: HTTP 200 in N ms",
        "getSimilarSongs2 from owner in some app: answered by Segue in N ms",
        "getSimilarSongs from owner in some app: passed on, as Segue knows no song under that id,",
        "getSimilarSongs from owner in some app: passed on, as its count is not a number from 0 up",
        "ping from owner in some app: passed on, as it is the server's to answer, HTTP 200 in N ms",
        "owner in relay:some app left organ band 2 - organ8: skipped, 2.0 of 10.0 s heard",
        "GET getUser to the server: HTTP 503 in N ms",
        "Gave a mix of 3 for the 3 asked, from organ band 2 - organ8",
    ]:
        assert line in shown


def test_without_verbose_ordinary_use_says_nothing(app, song, plain_log):
    for each in app.similar(song["organ1"]["id"], 3):
        app.begin(each, 1)
    app.get("getSimilarSongs", id="unknown")
    assert plain_log.getvalue() == ""


_BASIC = b64encode(b"guest:let me in").decode()


@pytest.mark.parametrize(
    ("login", "headers"),
    [
        ({"p": "let me in"}, {}),
        ({"p": f"enc:{b'let me in'.hex()}"}, {}),
        ({"t": hashlib.md5(b"let me inpepper").hexdigest(), "s": "pepper"}, {}),
        ({"apiKey": "a-long-key"}, {}),
        ({"jwt": "a.signed.claim"}, {"authorization": f"Basic {_BASIC}"}),
    ],
    ids=["password", "hex", "token", "key", "header"],
)
def test_no_apps_login_is_logged(relay, navidrome, song, verbose_log, monkeypatch, login, headers):
    secrets = [value.split()[-1] for value in headers.values()]
    secrets += [value.removeprefix("enc:") for value in login.values()]
    navidrome._authenticate = lambda asked: "guest"
    navidrome.do_tokenInfo = lambda asked: {"tokenInfo": {"username": asked.user}}
    app = App(relay)
    app.login, app.headers = {"c": "app", "v": "1.16.1"} | login, headers
    app.login |= {} if "apiKey" in login else {"u": "guest"}
    app.begin(app.similar(song["organ1"]["id"], 3)[0])
    relay.http.get(f"{relay.url}/share/s/{secrets[0]}")
    url = app.get("ping").url
    monkeypatch.setattr(Catalogue, "seed", raising(ValueError, str(url), secrets))
    app.get("getSimilarSongs", id=song["organ1"]["id"])
    navidrome.stop()
    app.get("ping")
    shown = verbose_log.getvalue()
    assert all(words in shown for words in ("ValueError: ", "/share/...", "cannot reach"))
    assert "GET ping to the server: ConnectError in" in shown
    assert [each for each in [*secrets, "let+me+in", "let%20me"] if each in shown] == []


@pytest.mark.parametrize("name", ["navidrome", "jellyfin"])
def test_the_poller_outlives_a_fault_and_the_owners_login_is_not_logged(
    request, shelf, monkeypatch, name
):
    server = request.getfixturevalue(name)
    song_id = server.titled("organ1").id
    with terminal_log(verbose=True) as shown:
        shelf.sync(connect(shelf, server))
        secrets = [*Logins(shelf.folder).read(server.url).fields.values(), server.password, TOKEN]
        with Front(shelf).listening(answering_plugins, TOKEN) as front, front.http:
            with monkeypatch.context() as patch:
                patch.setattr(Catalogue, "track", raising(KeyError, *secrets[:-2]))
                patch.setattr(Catalogue, "anchors", raising(KeyError, TOKEN))
                server.play("owner", "phone", song_id, 0)
                url = f"{front.url}/api/similar_tracks?item_id={song_id}"
                answer = front.http.get(url, headers={"authorization": f"Bearer {TOKEN}"})
                front.started.catch_up(5)
            assert (answer.status_code, front.plays()) == (500, [])
            front.started.catch_up(60)
            assert front.plays() == [("organ1", None)]
    text = shown.getvalue()
    assert re.search(r"(?s)Skips are not being learned.*Traceback.*KeyError", text)
    assert re.search(rf"{server.url}/(rest/getNowPlaying.view|Sessions): HTTP 200 in \d+ ms", text)
    assert re.search(r"/api/similar_tracks: HTTP 500 in \d+ ms", text)
    assert [each for each in secrets if each in text] == []
