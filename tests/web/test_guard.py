import asyncio
import json
import os
import re
import socket
import subprocess
import sys

import httpx
import pytest
from fastapi import Response
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.web.client import stored_token
from segue.web.guard import Access, Guard


def take_token(api):
    return api.headers.pop("authorization").removeprefix("Bearer ")


def operations(api):
    for path, methods in api.get("openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield method, path.removeprefix("/api/"), operation


def test_nothing_answers_without_the_token(api):
    requests = [(method, re.sub(r"{\w+}", "1", path)) for method, path, _ in operations(api)]
    assert len(requests) > 25
    token = take_token(api)
    for method, path in [*requests, ("get", "openapi.json")]:
        assert api.request(method, path).status_code == 401, path
    for wrong in ("", "é", token[:-1], token.upper()):
        assert api.get("status", params={"token": wrong}).status_code == 401


def test_only_a_link_that_works_is_given_the_token_and_never_in_a_cookie(api):
    ticket, front = api.post("tickets").json()["ticket"], api.base_url.join("/")
    token = take_token(api)
    for linked in (token, ticket):
        page = api.get(front, params={"token": linked})
        assert token in page.text
        assert "set-cookie" not in page.headers
        assert page.headers["cache-control"] == "no-store"
        assert "default-src 'none'" in page.headers["content-security-policy"]
    assert token not in api.get(front).text
    for stale in (ticket, "", token[:-1]):
        page = api.get(front, params={"token": stale}, headers={"accept": "text/html"})
        assert (page.status_code, token in page.text) == (401, False)
        assert "Sign in to Segue" in page.text


def test_the_first_releases_cookies_open_nothing_and_are_cleared(api):
    own, token = f"segue-{api.base_url.port}", take_token(api)
    answer = api.get("status", headers={"cookie": f"{own}={token}; segue-1={token}; other=1"})
    assert answer.status_code == 401
    assert answer.headers.get_list("set-cookie") == [
        f"{name}=; Max-Age=0; Path=/" for name in (own, "segue-1")
    ]


def test_the_key_in_a_sounds_address_opens_only_sounds_and_pictures(api, filled):
    requests = [(method, re.sub(r"{\w+}", "1", path)) for method, path, _ in operations(api)]
    key = Access(take_token(api)).media_key
    opened = {
        (method, path.rpartition("/")[2])
        for method, path in requests
        if api.request(method, path, params={"key": key}).status_code != 401
    }
    assert opened == {("get", "audio"), ("get", "cover")}
    assert api.get("tracks/1/audio", params={"key": key}).status_code == 200
    assert api.get("tracks/1/audio", params={"key": key[:-1]}).status_code == 401
    assert api.get("status", params={"token": key}).status_code == 401
    assert api.get("status", headers={"authorization": f"Bearer {key}"}).status_code == 401


def test_a_ticket_works_once(api):
    ticket = api.post("tickets").json()["ticket"]
    take_token(api)
    assert api.get("status", params={"token": ticket}).status_code == 200
    assert api.get("status", params={"token": ticket}).status_code == 401


def test_a_ticket_expires(monkeypatch):
    monkeypatch.setattr("segue.web.guard._TICKET_SECONDS", -1)
    access = Access("token")
    assert not access.redeem(access.new_ticket())


def test_other_sites_are_refused_even_with_the_token(api):
    port = api.base_url.port
    for headers in [
        {"host": f"music.example:{port}"},
        {"host": "127.0.0.1.example"},
        {"host": "localhost@music.example"},
        {"host": "192.0.2.1"},
        {"origin": "http://music.example"},
        {"origin": f"http://127.0.0.1:{port + 1}"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
    ]:
        assert api.get("status", headers=headers).status_code == 403, headers
    visit = api.get("status", headers={"host": "music.example", "accept": "text/html"})
    assert (visit.status_code, visit.text[:11]) == (403, "This server")
    own = {"host": f"localhost:{port}", "origin": f"http://localhost:{port}"}
    assert api.get("status", headers=own).status_code == 200


def test_a_shared_server_answers_to_addresses_and_its_own_name_alone():
    guard = Guard(Response(), Access("token"), "0.0.0.0", page=str)

    async def status(host):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(guard)) as client:
            answer = await client.get("http://localhost/?token=token", headers={"host": host})
        return answer.status_code

    hosts = ["192.0.2.1:7348", "[2001:db8::1]", f"{socket.gethostname()}.local", "music.example"]
    assert [asyncio.run(status(host)) for host in hosts] == [200, 200, 200, 403]


@pytest.mark.skipif(os.name != "posix", reason="it needs file modes")
def test_the_token_is_private_and_is_replaced_if_it_was_not(tmp_path):
    token, file = stored_token(tmp_path), tmp_path / "token"
    assert (stored_token(tmp_path), file.stat().st_mode & 0o777) == (token, 0o600)
    file.chmod(0o644)
    assert stored_token(tmp_path) != token
    assert file.stat().st_mode & 0o777 == 0o600


def test_no_file_is_served_by_name(api):
    take_token(api)
    assert api.get(api.base_url.join("/static/main.js")).status_code == 200
    for path in ("..%2fapp.py", "%2e%2e/app.py", "%2e%2e/api/status", "%00", "x" * 5000):
        assert api.get(api.base_url.join(f"/static/{path}")).status_code == 404


def test_a_large_body_is_refused(api):
    body = b" " * 1_000_001
    for content in (body, iter([body])):  # With its length declared, and without.
        answer = api.post("radios", content=content, headers={"content-type": "application/json"})
        assert answer.status_code == 413
        assert answer.json()["detail"]


TEXTS = st.sampled_from(["", " ", "\0", "\ud800", '"*(', "~x", "/", "a=b", "-", "9" * 400, "organ"])
SCALARS = st.none() | st.booleans() | st.integers(-1, 13) | st.integers() | st.floats() | TEXTS
GOOD = {
    "radios": {"seeds": [1]},
    "playlists/similar": {"seeds": [1]},
    "playlists/path": {"first": 1, "last": 9},
    "playlists/sort": {"tracks": [1, 2, 9]},
    "playlists/export": {"tracks": [1]},
}


def test_no_value_in_any_field_is_a_server_error(api, filled):
    schemas = api.get("openapi.json").json()["components"]["schemas"]
    fields = {
        path: list(schemas[re.search(r"schemas/(\w+)", str(each["requestBody"]))[1]]["properties"])
        for _, path, each in operations(api)
        if path in GOOD
    }
    filters = st.sampled_from([*schemas["FilterOptions"]["properties"], "rhythm"])
    lists = st.lists(TEXTS, max_size=2) | st.lists(st.integers(1, 13), max_size=3)
    values = SCALARS | lists | st.dictionaries(filters, SCALARS | lists, max_size=2)

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(list(GOOD)), st.data())
    def check(path, data):
        body = GOOD[path] | {data.draw(st.sampled_from(fields[path])): data.draw(values)}
        headers = {"content-type": "application/json"}
        answer = api.post(path, content=json.dumps(body), headers=headers)
        assert answer.status_code < 500
        assert answer.is_success or isinstance(answer.json()["detail"], str)

    check()


def test_malformed_requests_get_a_message(api, filled):
    headers = {"content-type": "application/json"}
    bodies = [
        b"",
        b"{",
        b"\xff",
        b"[" * 100_000,
        b'{"\\ud800": 1}',
        b'{"seeds": [%s]}' % (b"9" * 9000),
    ]
    answers = [api.post("radios", content=body, headers=headers) for body in bodies]
    answers += map(api.get, ["tracks/0", f"tracks/{10**30}", "tracks/99", "tracks?limit=-1", "no"])
    answers += [
        api.post("scan", content=b'{"paths": ["%s"]}' % path, headers=headers)
        for path in (b"", b"music", b"/\\u0000", b"/\\ud800", b"~\\ud800", b"file://%00")
    ]
    for answer in answers:
        assert answer.is_client_error
        assert isinstance(answer.json()["detail"], str)


def test_a_folder_of_an_unknown_user_is_no_server_error(api, filled):
    for how in ({"relative_to": "~nonesuch"}, {"prefix": "~nonesuch=/music"}):
        assert api.post("playlists/export", json={"tracks": [1]} | how).status_code < 500


def test_reaching_a_running_server_loads_no_server():
    code = "import sys, segue.cli.commands.play, segue.web.client; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"fastapi", "starlette", "uvicorn"} & set(loaded.stdout.split())
