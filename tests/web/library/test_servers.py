import pytest
from playwright.sync_api import expect

from tests.servers.navidrome import Navidrome
from tests.servers.stand_in import media_files
from tests.web.site import PHONE, press


@pytest.fixture
def server(_scanned_once, twelve_songs):
    with Navidrome(media_files(_scanned_once.tracks(), twelve_songs)) as server:
        yield server


def test_a_server_is_connected_synced_and_removed(capfd, site, server):
    page, answers = site.open(PHONE, at=f"{site.link}#library"), []
    page.on("requestfinished", lambda sent: "/connections" in sent.url and answers.append(sent))
    dialog, row = page.get_by_role("dialog"), page.locator("#connections li")
    press(page.get_by_role("button", name="Connect a server"))
    for label, text in [("Address", server.url), ("User", server.user), ("Password", "wrong")]:
        dialog.get_by_label(label).fill(text)
    dialog.get_by_label("Send my mixes").uncheck()
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("password")
    expect(dialog.get_by_label("Address")).to_have_value(server.url)
    dialog.get_by_label("Password").fill(server.password)
    press(dialog.get_by_role("button", name="Connect"))
    expect(row).to_contain_text("Matched 12 of 12 songs")
    assert page.locator("[name=password]").input_value() == ""
    assert not any("sésame" in sent.url + sent.response().text() for sent in list(answers))

    site.restart()
    server.stop()
    page.reload()
    expect(row).to_contain_text("Synced")
    remove = row.get_by_role("button", name="Remove").element_handle()
    press(row.get_by_role("button", name="Sync"))
    expect(row.get_by_role("alert")).to_be_visible()
    assert remove.is_visible()  # A press that began on it during the sync still counts.
    server.start()
    press(row.get_by_role("button", name="Remove"))
    press(dialog.get_by_role("button", name="Remove"))
    expect(row).to_have_count(0)
    assert "sésame" not in "".join(capfd.readouterr())


def test_a_refused_request_does_not_repeat_the_password(api):
    for body in [{"url": 1}, {"url": "", "user": ""}, {"url": "a:hunter2@b", "user": "a"}]:
        answer = api.post("connections", json=body | {"password": "hunter2"})
        assert answer.is_client_error
        assert "hunter2" not in answer.text
