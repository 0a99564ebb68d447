import logging
import shutil
import socket
import ssl
import stat
import subprocess
import traceback
from urllib.parse import quote, quote_plus

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segue
from segue.errors import InputError, LoginError, ServerError
from segue.servers.client import transport
from segue.servers.client.transport import parse_address
from tests.programs import require
from tests.servers.fixtures import connect
from tests.servers.jellyfin import Jellyfin
from tests.servers.navidrome import Navidrome, envelope
from tests.servers.real import USERS, free_port
from tests.servers.stand_in import HANG_UP, Reply

PASSWORD = USERS["owner"]
SPELLINGS = [PASSWORD, quote(PASSWORD), quote_plus(PASSWORD), PASSWORD.encode().hex(), "u00e9same"]


def secrets_of(library):
    with library.servers.client() as client:
        return [*SPELLINGS, *(v for k, v in client.login.fields.items() if k in ("t", "token"))]


def failure(code, message=""):
    return envelope({"status": "failed", "error": {"code": code, "message": message}})


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("nas:4533", "http://nas:4533", "https://nas:4533"),
        (" HTTP://NAS.local:80/ ", "http://nas.local", "http://nas.local"),
        (
            "192.168.1.5:4533/app/#/album/all",
            "http://192.168.1.5:4533/app",
            "https://192.168.1.5:4533",
        ),
        ("100.101.102.103", "https://100.101.102.103", "http://100.101.102.103"),
        ("http:/nas", "http://nas", "http://nas"),
        ("[::1]:8096", "http://[::1]:8096", "https://[::1]:8096"),
        (
            "music.example.org/nd/rest/ping?u=a&p=b",
            "https://music.example.org/nd",
            "https://music.example.org",
        ),
        ("http://me@x.example/my music", "http://x.example/my%20music", "http://x.example"),
        ("bücher.example", "https://xn--bcher-kva.example", "https://xn--bcher-kva.example"),
    ],
)
def test_only_a_host_at_home_is_tried_without_https_unasked(typed, first, last):
    urls = parse_address(typed).urls
    assert (urls[0], urls[-1]) == (first, last)


@pytest.mark.parametrize(
    "typed",
    [
        *("", "http://", "ftp://nas", "nas:port", "nas:99999", "my nas", "a..b", "["),
        *(
            "me:hunter2@nas",
            "http://me:hun/ter2@nas",
            "http://me:hun#ter2@nas",
            "me:12/hunter2@nas",
        ),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(typed):
    with pytest.raises(InputError) as raised:
        parse_address(typed)
    assert "ter2" not in str(raised.value)


@given(
    st.text() | st.from_regex(r"(https?://)?[a-z.:@\[\]0-9%]{1,9}[/a-z?#%\\]{0,9}", fullmatch=True)
)
def test_any_text_gives_addresses_or_a_message(typed):
    try:
        urls = parse_address(typed).urls
    except InputError:
        return
    assert all(httpx.URL(url).host and not httpx.URL(url).userinfo for url in urls)


@pytest.mark.parametrize(
    ("kind", "base", "endings"),
    [
        (Navidrome, "", ["/", "/rest", "/rest/ping.view", "/app/#/album/recentlyAdded?sort=x"]),
        (Navidrome, "/music/app", ["", "/app/", "/rest/"]),
        (Jellyfin, "", ["/web/index.html#!/home.html", "/web/#/home"]),
        (Jellyfin, "/jellyfin", ["/web/"]),
    ],
)
def test_each_spelling_of_an_address_is_one_connection(empty_library, kind, base, endings):
    with kind(base=base) as server:
        bare = server.url.removeprefix("http://")
        for typed in [bare, f"http://Owner@{bare}", *(server.url + end for end in endings)]:
            made = empty_library.connect(typed, "" if "@" in typed else "owner", PASSWORD)
            assert (made.id, made.url, made.user.lower()) == (1, server.url, "owner")
        assert (
            empty_library.servers.connection(bare)
            == empty_library.servers.connection("127.0.0.1")
            == made
        )


def test_the_base_path_is_found_where_the_server_redirects_to_it(empty_library):
    with Jellyfin(base="/jellyfin") as server:
        made = empty_library.connect(f"http://127.0.0.1:{server.port}", "owner", PASSWORD)
    assert (made.kind, made.url) == ("jellyfin", server.url)


def test_only_a_token_is_kept_and_it_shows_nowhere(shelf, stand_in, caplog):
    caplog.set_level(logging.DEBUG)
    made = connect(shelf, stand_in)
    shelf.playlist("organ0", 3, upload="Up")
    secrets = secrets_of(shelf)
    (login,) = (shelf.folder / "logins").iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (login.parent, login)] == [0o700, 0o600]
    assert secrets[-1] in login.read_text()
    assert not any(secret in login.read_text() for secret in SPELLINGS)
    others = [it.read_bytes() for it in shelf.folder.rglob("*") if it.is_file() and it != login]
    with shelf.servers.client() as client:
        shown = [
            caplog.text,
            repr(made),
            repr(vars(client)),
            *(r.target for r in stand_in.requests),
        ]
    assert "HTTP Request" in caplog.text
    for place in [*others, *(each.encode() for each in shown)]:
        assert not any(secret.encode() in place for secret in secrets)


def test_a_subsonic_server_with_tokens_never_sees_the_password(shelf, navidrome):
    with pytest.raises(LoginError):
        shelf.connect(navidrome.url, "guest", PASSWORD)
    connect(shelf, navidrome)
    assert not any("p" in request.parameters for request in navidrome.requests)


def test_a_server_that_refuses_tokens_gets_the_password(shelf, navidrome):
    navidrome.interfere = lambda request: "t" in request.parameters and failure(41)
    connect(shelf, navidrome)
    assert shelf.sync().matched == 48


def test_a_wrong_password_is_named_and_leaves_the_old_login(shelf, stand_in):
    connect(shelf, stand_in)
    with pytest.raises(LoginError, match='user name "owner" or the password is wrong'):
        shelf.connect(stand_in.url, "owner", "guess")
    assert shelf.sync().matched == 48


def test_a_login_that_cannot_be_stored_makes_no_connection(shelf, stand_in):
    (shelf.folder / "logins").write_text("in the way")
    with pytest.raises(FileExistsError):
        connect(shelf, stand_in)
    assert shelf.connections() == []


def test_a_login_that_has_lapsed_is_renewed_by_connecting_again(shelf, stand_in):
    first = connect(shelf, stand_in, playlists=False)
    stand_in.users["owner"], stand_in.tokens = "new", {}
    with pytest.raises(LoginError):
        shelf.sync()
    assert shelf.connect(stand_in.url, "owner", "new") == first
    assert shelf.sync().matched == 48
    shutil.rmtree(shelf.folder / "logins")
    with pytest.raises(LoginError, match="Connect to it again"):
        shelf.sync()


def test_disconnecting_ends_the_token_and_needs_no_server(shelf, jellyfin, navidrome):
    for server in (jellyfin, jellyfin, navidrome):
        connect(shelf, server)
    assert len(jellyfin.tokens) == 1
    with pytest.raises(InputError, match="Several servers"):
        shelf.disconnect()
    with pytest.raises(InputError, match="not connected"):
        shelf.disconnect("http://127.0.0.1:1")
    shelf.disconnect(jellyfin.url)
    navidrome.stop()
    shelf.disconnect()
    assert (jellyfin.tokens, shelf.connections()) == ({}, [])
    assert not any((shelf.folder / "logins").iterdir())


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(200, b"<html>It works"), "not as a Subsonic server or Jellyfin"),
        (Reply(200, b"[" * 100_000), "not as a Subsonic server or Jellyfin"),
        (Reply(401), "wants a login of its own"),
        (Reply(502), "not working now"),
        (Reply(302, b"", {"Location": "/again/"}), "not as a Subsonic server or Jellyfin"),
        (Reply(200, b"plain", {"Content-Encoding": "gzip"}), "Cannot reach"),
        (HANG_UP, "broke off"),
    ],
)
def test_something_else_at_the_address_is_named_and_gets_no_login(empty_library, reply, cause):
    with Navidrome() as server:
        server.interfere = lambda request: reply
        with pytest.raises(ServerError, match=cause):
            connect(empty_library, server)
    assert not any(request.body or "u" in request.parameters for request in server.requests)
    assert empty_library.connections() == []


def test_the_login_for_a_path_that_is_down_does_not_go_to_its_neighbour(empty_library):
    with Jellyfin() as server:
        server.interfere = lambda request: request.path.startswith("/navidrome") and Reply(502)
        with pytest.raises(ServerError, match="not working now"):
            empty_library.connect(f"{server.url}/navidrome", "owner", PASSWORD)
    assert server.tokens == {}


def test_why_an_address_cannot_be_reached(empty_library, monkeypatch):
    def fails(url, cause):
        with pytest.raises(ServerError, match=cause):
            empty_library.connect(url, "owner", PASSWORD)

    fails(f"127.0.0.1:{free_port()}", "nothing listens on that port")
    with Jellyfin() as server:
        fails(server.url.replace("http", "https"), "does not speak HTTPS")
        server.version = "10.8.13"
        fails(server.url, r"before 10\.9")
        monkeypatch.setattr(transport, "LARGEST_ANSWER_MEGABYTES", 0)
        fails(server.url, "does not end")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(transport, "TIMEOUT", 0.05)
        fails(f"http://127.0.0.1:{silent.getsockname()[1]}", "does not answer in time")

    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    fails("nas.invalid", "no host has that name")


def test_no_login_follows_a_redirect_or_takes_a_proxy(shelf, stand_in, monkeypatch):
    with Navidrome() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        connect(shelf, stand_in)
        elsewhere = f"http://localhost:{other.port}"
        stand_in.interfere = lambda request: Reply(307, b"", {"Location": f"{elsewhere}/?key=1"})
        for act in (shelf.sync, lambda: connect(shelf, stand_in)):
            with pytest.raises(ServerError, match=f"redirects to {elsewhere}, "):
                act()
    assert other.requests == []


def test_no_error_quotes_the_login(shelf, navidrome):
    connect(shelf, navidrome)
    secrets = secrets_of(shelf)
    for reply in (
        lambda it: failure(0, it.body.decode()),
        lambda it: Reply(500, it.body),
        lambda _: HANG_UP,
    ):
        navidrome.interfere = reply
        with pytest.raises(ServerError) as raised:
            shelf.sync()
        told = "".join(traceback.format_exception(raised.value))
        assert not any(secret in told for secret in secrets)


@pytest.fixture(scope="module")
def self_signed(tmp_path_factory):
    """A server's TLS context, and a file that holds both its key and its certificate."""
    folder = tmp_path_factory.mktemp("tls")
    how = "-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=nas"
    where = "-addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"
    command = [require("openssl"), "req", *how.split(), *where.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    both = folder / "server.pem"
    both.write_text((folder / "key").read_text() + (folder / "certificate").read_text())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(both)
    return context, both


def test_a_home_made_certificate_is_trusted_only_once_it_is_given(empty_library, self_signed):
    tls, file = self_signed
    with Navidrome(tls=tls) as server:
        for typed in (server.url, server.url.removeprefix("https://")):
            with pytest.raises(ServerError, match=r"certificate of .* is not trusted"):
                empty_library.connect(typed, "owner", PASSWORD)
        with pytest.raises(ServerError, match="is for another name"):
            empty_library.connect(f"localhost:{server.port}", "owner", PASSWORD, certificate=file)
        with pytest.raises(InputError, match="no certificate"):
            connect(empty_library, server, certificate=file.with_name("key"))
        assert server.requests == []
        connect(empty_library, server, certificate=file)
        connect(empty_library, server)
        with segue.Library(empty_library.folder) as again, again.servers.client() as client:
            assert client.call("ping")["status"] == "ok"
            assert "PRIVATE" not in client.login.certificate


def test_a_redirect_to_https_on_the_same_host_is_taken_before_the_login(empty_library, self_signed):
    with Navidrome(tls=self_signed[0]) as secure, Navidrome() as plain:
        plain.interfere = lambda request: Reply(301, b"", {"Location": secure.url + request.target})
        assert connect(empty_library, plain, certificate=self_signed[1]).url == secure.url
        assert not any(request.body for request in plain.requests)
        plain.interfere, secure.interfere = (
            lambda _: None,
            lambda request: Reply(301, b"", {"Location": plain.url}),
        )
        with pytest.raises(ServerError, match="redirects to http://"):
            connect(empty_library, secure)


def test_what_is_playing(shelf, stand_in):
    connect(shelf, stand_in)
    song = stand_in.titled("organ0")
    stand_in.play("guest", "phone", song.id, 2.5, "paused")
    with shelf.servers.client() as client:
        assert [each[:6] for each in client.now_playing()] == [
            ("guest", "phone", song.id, pytest.approx(6, abs=0.1), 2.5, True)
        ]
