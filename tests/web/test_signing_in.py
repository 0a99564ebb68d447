"""Who gets in, and what a browser gives away."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.web.site import PHONE

PLAYS = """async () => {
    const { mediaUrl } = await import("/static/api.js");
    const audio = new Audio(mediaUrl("tracks/1/audio"));
    await audio.play();
    return audio.src;
}"""


def is_in(page):
    expect(page.get_by_role("searchbox")).to_be_visible()
    assert page.evaluate("import('/static/api.js').then((m) => m.get('status'))")["tracks"] == 12


def is_out(page):
    expect(page.get_by_role("heading", name="Sign in to Segue")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_hidden()


@pytest.fixture
def neighbour():
    """Another program's server on this computer, and the headers that it has been sent."""
    sent = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(str(self.headers))
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", sent
        server.shutdown()


def test_signing_in_lasts_across_tabs_and_restarts_and_at_localhost(site, device):
    page = site.open(device)
    is_in(page)
    assert site.token not in page.url + page.evaluate(PLAYS)
    site.restart()
    page.reload()
    is_in(page)
    is_in(tab := site.second_tab(page))
    site.allow(by_name := site.address.replace("127.0.0.1", "localhost"))
    tab.goto(f"{by_name}#library")
    is_in(tab)
    assert tab.url.endswith("#library")
    is_in(site.open(device, at=f"{by_name}?token={site.token}"))


def test_another_port_is_sent_nothing_even_by_a_browser_of_the_first_release(site, neighbour):
    address, sent = neighbour
    site.allow(address)
    page = site.open(at=address)  # Any answer from Segue would delete the cookie.
    name = f"segue-{urlsplit(site.address).port}"
    old = {"name": name, "value": site.token, "httpOnly": True, "sameSite": "Strict"}
    page.context.add_cookies([old | {"url": site.address}])
    page.goto(address)
    assert any(site.token in headers for headers in sent)

    page.goto(site.link)
    is_in(page)
    assert page.context.cookies() == []
    sent.clear()
    page.goto(address)
    assert {site.token in headers for headers in sent} == {False}
    assert page.evaluate("localStorage.length") == 0


def test_a_stranger_is_told_how_and_is_let_in_with_another_tab(site):
    page = site.open(PHONE, at=f"{site.address}api/status")
    is_out(page)
    page.goto(f"{site.address}?token=stale")
    expect(page.get_by_text("That link has been used")).to_be_visible()
    page.goto(site.address)
    is_out(page)
    link = f"{site.address}?token={site.api('POST', 'tickets')['ticket']}"
    (tab := page.context.new_page()).goto(link)
    is_in(tab)
    is_in(page)

    tab.goto(link)  # A used ticket signs nobody in, and nobody out.
    is_in(tab)
    is_out(site.open(at=link))


def test_a_new_token_signs_an_open_page_out(site):
    is_in(page := site.open())
    (site.folder / "token").unlink()
    site.restart()
    is_out(page)
    page.context.new_page().goto(site.link)
    is_in(page)
