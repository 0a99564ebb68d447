"""What goes through the relay, and what must not."""

import asyncio
import gzip
import hashlib
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import unquote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.servers.relay.proxy import Upstream
from tests.servers.navidrome import Navidrome
from tests.servers.relay.apps import App
from tests.servers.stand_in import Reply, media_files


def raw(relay, request):
    """Send what no HTTP library would, and return the status."""
    with socket.create_connection(("127.0.0.1", relay.port)) as connection:
        connection.sendall(request.encode() + b"\r\nHost: relay\r\n\r\n")
        return int(connection.recv(100).split()[1])


@contextmanager
def by_hand(navidrome):
    """Stop the server, and yield a function that takes its next connection and that one's head."""
    navidrome.stop()
    with socket.create_server(("127.0.0.1", navidrome.port)) as listening:
        listening.settimeout(60)

        def accept():
            connection, head = listening.accept()[0], b""
            connection.settimeout(60)
            while not head.endswith(b"\r\n\r\n"):
                head += connection.recv(1)
            return connection, head

        yield accept


def opened(relay, head):
    connection = socket.create_connection(("127.0.0.1", relay.port), 60)
    connection.sendall(head + b"\r\nHost: relay\r\n\r\n")
    return connection


def read_until(connection, end):
    data = b""
    while end not in data:
        more = connection.recv(4096)
        assert more, data
        data += more
    return data


def test_the_servers_own_api_passes_whole_and_still_compressed(relay, navidrome):
    body, cookies = gzip.compress(b"[1, 2]" * 1000), "nd-player=7; Path=/"
    headers = {"Content-Encoding": "gzip", "X-Total-Count": "2", "Set-Cookie": cookies}
    navidrome.interfere = lambda request: Reply(201, body, headers | {"Keep-Alive": "timeout=9"})
    target = "/api/song/a%2Fb?_sort=title&x=%20+%7e"
    sent = {"x-nd-authorization": "Bearer jwt", "content-type": "application/json"}
    with relay.http.stream("PUT", relay.url + target, content=b"{}", headers=sent) as answer:
        assert (answer.status_code, b"".join(answer.iter_raw())) == (201, body)
    assert all(answer.headers[name] == value for name, value in headers.items())
    assert "keep-alive" not in answer.headers
    request = navidrome.requests[-1]
    assert (request.method, request.target, request.body) == ("PUT", target, b"{}")
    assert request.headers.items() >= sent.items()

    httpx.get(f"{relay.url}/api/song", trust_env=False)
    assert "cookie" not in navidrome.requests[-1].headers  # One caller's is not kept for the next.


def test_no_header_tells_the_server_who_a_caller_is(relay, navidrome, app, song):
    claims = ["Remote-User", "Remote_User", "X-Auth-Request-User", "X-Real-IP", "Forwarded"]
    claims += ["True-Client-IP", "X-Forwarded-For", "X-Forwarded-Host", "X-Original-URL", "Pragma"]
    app.headers = dict.fromkeys(claims, "forged") | {"Connection": "keep-alive, Pragma"}
    navidrome.requests.clear()
    app.call("ping")
    app.similar(song["organ1"]["id"], 2)
    assert len(navidrome.requests) > 3
    for request in navidrome.requests:
        assert "forged" not in request.headers.values()
        assert request.headers["host"] == f"127.0.0.1:{navidrome.port}"
        assert request.headers["x-forwarded-for"] == "127.0.0.1"
        assert request.headers["x-forwarded-host"] == f"127.0.0.1:{relay.port}"


def test_nothing_leads_to_another_server_or_out_of_the_base_path(relay_to, shelf, music):
    files = media_files(shelf.tracks(), music)
    with Navidrome(files, base="/music") as navidrome, Navidrome() as other:
        relay, there = relay_to(navidrome), f"127.0.0.1:{other.port}"
        navidrome.requests.clear()
        for target in (f"http://{there}/app/", f"@{there}/", "/../x", "/music/%2e%2E/x", "*"):
            assert raw(relay, f"GET {target} HTTP/1.1") == 400
        assert raw(relay, f"CONNECT {there} HTTP/1.1") == 400
        assert not navidrome.requests

        raw(relay, f"GET //{there}/app/ HTTP/1.1")
        for path in ("/app/", "/music/app/", "/musical"):
            relay.http.get(relay.url + path, headers={"host": there})
        paths = [f"/music//{there}/app/", "/music/app/", "/music/app/", "/music/musical"]
        assert [request.path for request in navidrome.requests] == paths
        assert len(App(relay).similar(files[0].id, 3)) == 3

        for location, expected in [
            (f"{navidrome.url}/app/#/login", "/music/app/#/login"),
            (f"{other.url}/app/", f"{other.url}/app/"),
        ]:
            navidrome.interfere = lambda request, to=location: Reply(302, b"", {"Location": to})
            assert relay.http.get(relay.url).headers["location"] == expected
        App(relay).get("getSimilarSongs", id=files[0].id)
        assert not other.requests


@given(st.lists(st.sampled_from(["/", "..", ".", "%2e", "%252e", "%2f", "\\", ";", "a", "music"])))
def test_no_spelling_of_a_path_climbs(parts):
    upstream = Upstream("http://server/music", False)
    if path := upstream.path(("/" + "".join(parts)).encode()):
        steps = unquote(unquote(path.decode())).replace("\\", "/").split("/")
        assert steps[1] == "music"
        assert ".." not in [step.partition(";")[0] for step in steps]


def test_a_large_upload_is_passed_on_as_it_comes(relay, navidrome):
    piece = b"a=" + b"x" * 1_999_997 + b"&"
    form = b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 4000000"
    with by_hand(navidrome) as accept, ThreadPoolExecutor() as pool:  # noqa: SIM117
        with opened(relay, b"POST /rest/scrobble HTTP/1.1\r\n" + form) as app:
            pool.submit(app.sendall, piece)
            server, _ = accept()
            with server, server.makefile("rb") as body:
                assert body.read(len(piece)) == piece  # The app has not yet sent the rest.
                pool.submit(app.sendall, piece)
                assert body.read(len(piece)) == piece
                server.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
                assert app.recv(100).startswith(b"HTTP/1.1 204")


def test_events_come_at_once_and_an_app_that_hangs_up_frees_the_server(relay, navidrome):
    with by_hand(navidrome) as accept:
        with opened(relay, b"GET /api/events HTTP/1.1") as app:
            server, _ = accept()
            server.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
            for event in (b"data: 1\n\n", b"data: 2\n\n"):
                server.sendall(event)
                read_until(app, event)
        with server:
            assert server.recv(1) == b""


def test_a_slow_app_holds_the_server_back(relay, navidrome):
    """So the relay keeps no more of a song than its buffers do."""
    with by_hand(navidrome) as accept, opened(relay, b"GET /rest/stream?id=1 HTTP/1.1"):
        server, _ = accept()
        with server:
            server.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            server.settimeout(1)
            with pytest.raises(TimeoutError):  # noqa: PT012
                for _ in range(100):
                    server.sendall(bytes(1_000_000))


def test_an_answer_that_breaks_off_does_not_look_whole(relay, navidrome, plain_log):
    def serve(accept):
        with accept()[0] as server:
            server.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n")

    with by_hand(navidrome) as accept:
        threading.Thread(target=serve, args=[accept]).start()
        with pytest.raises(httpx.RemoteProtocolError):
            relay.http.get(f"{relay.url}/rest/stream?id=1")
    assert (
        plain_log.getvalue() == "segue: The music server broke off its answer to Segue's relay.\n"
    )


def test_each_answer_puts_off_the_time_out_of_those_who_wait(navidrome):
    async def wait():
        upstream = Upstream(navidrome.url, False)
        async with asyncio.timeout(60) as timeout:
            before = timeout.when()
            with upstream.extended_by_answers(timeout, 60):
                await (await upstream.send("GET", b"/app/", [], b"")).aclose()
        await upstream.close()
        return timeout.when() - before

    assert asyncio.run(wait()) > 0


def test_a_websocket_passes_both_ways(relay, navidrome):
    asks = b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Key: k\r\nRemote-User: a"
    with by_hand(navidrome) as accept:
        with opened(relay, b"GET /socket?x=1 HTTP/1.1\r\n" + asks) as app:
            server, head = accept()
            assert head.startswith(b"GET /socket?x=1 ")
            assert b"sec-websocket-key: k" in head
            assert b"remote-user" not in head.lower()
            accepts = b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: y"
            server.sendall(b"HTTP/1.1 101 Switching Protocols\r\n" + accepts + b"\r\n\r\nhello")
            assert b"sec-websocket-accept: y" in read_until(app, b"hello")
            app.sendall(b"\x81\x00")
            assert server.recv(2) == b"\x81\x00"
        with server:
            assert server.recv(1) == b""
        with opened(relay, b"GET /../socket HTTP/1.1\r\n" + asks) as app:
            assert app.recv(100).startswith(b"HTTP/1.1 400")


def test_a_relay_that_has_its_servers_address_says_so(relay, navidrome):
    relay.http.get(relay.url)
    answer = relay.http.get(relay.url, headers={"via": navidrome.requests[-1].headers["via"]})
    assert answer.status_code == 508
    assert "segue connect" in answer.text


def test_no_login_is_logged_and_the_owners_is_never_used(
    relay, navidrome, song, caplog, verbose_log
):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.WARNING, "httpx")  # The test's own client.
    token = hashlib.md5(b"let me insalt").hexdigest()
    app = App(relay, user="guest")
    app.login |= {"p": "", "t": token, "s": "salt"}
    navidrome.requests.clear()
    app.begin(app.similar(song["organ1"]["id"], 3)[0])
    assert {request.parameters["u"][0] for request in navidrome.requests} == {"guest"}
    navidrome.stop()
    assert token not in app.get("ping").text
    said = verbose_log.getvalue()
    assert "cannot reach" in said
    assert token not in said + caplog.text
