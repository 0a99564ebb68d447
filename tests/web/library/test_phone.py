import io
import socket
from urllib.parse import urlsplit

import av
import httpx
import pytest
import zxingcpp
from playwright.sync_api import expect

from segue.web import phone
from tests.web.site import PHONE, press


def decoded(png):
    with av.open(io.BytesIO(png)) as picture:
        [code] = zxingcpp.read_barcodes(next(picture.decode(video=0)).to_ndarray(format="gray"))
    return code.text


def answers(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@pytest.fixture
def host():
    """This computer's own address on its network."""
    found = next(iter(phone.networks()), None)
    if not found or phone.IPv4Address(found).is_global:
        pytest.skip("this computer is on no private network")
    return found


def test_the_code_opens_the_player_on_a_phone_only_while_the_owner_allows(site, host):
    port = urlsplit(site.address).port
    site.allow(f"http://{host}:{port}/")
    page = site.open(at=f"{site.link}#library", color_scheme="dark")
    dialog = page.get_by_role("dialog")
    press(page.get_by_role("button", name="Let a phone in"))
    expect(dialog).to_contain_text("not encrypted")
    assert not answers(host, port)
    press(dialog.get_by_role("button", name="Let a phone in"))
    expect(page.locator("#code")).to_be_visible()
    link = decoded(page.screenshot())
    assert site.token not in link
    press(dialog.get_by_role("button", name="Done"))

    handset = site.open(PHONE, at=link)
    press(handset.get_by_role("link", name="Library"))
    expect(handset.locator("#counts")).to_contain_text("Tracks12")
    handset.evaluate("""import("/static/api.js").then(
        ({ mediaUrl }) => new Audio(mediaUrl("tracks/1/audio")).play()
    )""")
    stranger = site.open(PHONE, at=link)
    expect(stranger.get_by_role("heading", name="Sign in to Segue")).to_be_visible()

    site.restart()
    assert not answers(host, port)
    site.api("PUT", "phone", host=host)
    handset.reload()
    press(handset.get_by_role("button", name="Stop letting phones in"))
    expect(handset.locator("#offline")).to_be_visible()
    expect(page.locator("#phone-state")).to_contain_text("Only this computer")
    assert not answers(host, port)


def test_the_opened_address_needs_the_token_too(api, host):
    assert api.post("phone/codes", json={"host": host}).status_code == 400
    api.put("phone", json={"host": host}).raise_for_status()
    there = api.base_url.copy_with(host=host).join("status")
    assert httpx.get(there, trust_env=False).status_code == 401
    assert api.get(there).status_code == 200


def test_only_a_private_network_of_this_computer_can_be_opened(api, monkeypatch):
    monkeypatch.setattr(phone, "networks", lambda: {"100.200.0.1": "eth0"})
    monkeypatch.delattr(phone, "listen")
    for host in ("0.0.0.0", "", "localhost", "100.200.0.1"):
        assert api.put("phone", json={"host": host}).status_code == 400


def test_a_server_that_is_on_every_network_opens_nothing_more():
    door = phone.LanListener("0.0.0.0", 7348, app_for=None)
    assert (door.port_at("192.168.0.2"), door.opened) == (7348, None)
