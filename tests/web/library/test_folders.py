"""Folders, scans and removals, in the page and behind it."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from segue import Library
from tests.music import song, write
from tests.programs import eventually
from tests.web.site import DESKTOP, PHONE, await_rest, expect_told, press


def in_library(site, device):
    return site.open(device, at=f"{site.link}#library")


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("slow", ["library", "folders", "model"])
def test_no_button_shows_while_a_part_above_it_may_still_move_it(site, slow):
    page, held = site.open(PHONE), []
    page.route(f"**/api/{slow}", lambda route: held.append(route))
    page.get_by_role("link", name="Library").click()
    expect(page.locator("#phone-state")).not_to_be_empty()
    expect(button(page, "Quit Segue")).to_be_visible()
    assert not button(page, "Find duplicates").is_visible()
    page.unroute(f"**/api/{slow}")
    expect(button(page, "Find duplicates")).to_be_visible()


def test_a_folder_added_during_a_scan_is_shown_and_survives_stop(site, tmp_path):
    more = write(tmp_path / "more" / "a.flac", song("dance", 9)).parent
    page = in_library(site, DESKTOP)
    row = page.locator("#folders li", has_text=str(more))
    with Library(site.folder) as library, library.scanner.lock.hold():  # Scans wait for this.
        press(button(page, "Rescan"))
        expect(page.locator("#progress")).to_be_visible()
        page.locator("#library-view").get_by_label("Music folder").fill(str(more))
        page.keyboard.press("Enter")
        expect(row).to_contain_text("No tracks yet")
        press(button(page, "Stop scanning"))
        expect_told(page, "The scan was stopped")

    site.restart()
    expect(page.locator("#last-scan")).to_be_hidden()
    expect(row).to_be_visible()
    press(button(page, "Rescan"))
    expect_told(page, "Added 1 track.")
    expect(row).to_contain_text("1 track")


def test_a_plain_restart_is_no_news(site):
    page = in_library(site, DESKTOP)
    press(button(page, "Rescan"))
    expect_told(page, "Found no new music.")
    site.restart()
    expect(page.locator("#last-scan")).to_be_hidden()
    assert page.evaluate("told") == ["Found no new music."]


def test_a_rescan_is_told_even_if_it_ends_before_the_page_has_any_news(site):
    page, held = site.open(at="about:blank"), []
    page.route("**/api/status", lambda route: held.append(route))
    page.route("**/api/status", lambda route: route.continue_(), times=1)  # The page needs one.
    page.goto(f"{site.link}#library")
    with page.expect_response("**/api/scan"):
        press(button(page, "Rescan"), hasty=True)
    eventually(lambda: site.api("GET", "status")["scan"]["ended"])
    page.unroute("**/api/status")
    expect_told(page, "Found no new music.")


def test_an_unplugged_folder_is_marked_and_clearing_says_what_is_lost(own_site, songs):
    own_site.api("PUT", "never/1")
    page, away = in_library(own_site, PHONE), songs.with_name("away")
    row = page.locator("#folders li")
    songs.rename(away)
    press(button(page, "Rescan"))
    expect_told(page, "12 tracks are now missing.")
    expect(row).to_contain_text("0 tracks, 12 missingThis folder is not there")
    press(button(page, "Clear missing tracks"))
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"If {songs} is only unplugged, cancel")
    press(button(dialog, "Cancel"))

    shutil.copytree(
        away, songs, ignore=shutil.ignore_patterns(own_site.api("GET", "tracks/1")["genre"])
    )
    press(button(page, "Rescan"))
    expect_told(page, "8 tracks are back.")
    expect(row.locator(".problem")).to_be_hidden()
    press(button(page, "Clear missing tracks"))
    expect(dialog).to_contain_text("forgets 4 tracks")
    expect(dialog).to_contain_text("loses 1 record")
    expect(button(dialog, "Cancel")).to_be_focused()
    press(button(dialog, "Clear"))
    expect(page.locator("#counts")).to_have_text("Tracks8Missing0Failed0Never play0")


def test_a_folder_is_removed_in_every_tab_even_during_a_scan(site, twelve_songs):
    page = in_library(site, PHONE)
    (tab := site.second_tab(page)).goto(f"{site.address}#library")
    expect(tab.locator("#folders li")).to_have_count(1)
    dialog = page.get_by_role("dialog")
    with Library(site.folder) as library, library.scanner.lock.hold():
        press(button(page, "Rescan"))
        expect(page.locator("#progress")).to_be_visible()
        press(button(page, f"Remove {twelve_songs}"))
        press(button(dialog, "Stop scanning"))
        expect(dialog).to_contain_text("forgets 12 tracks")
    dialog.get_by_role("button", name="Remove").press("Enter")
    expect(tab.locator("#folders li")).to_have_count(0)
    expect(tab.locator("#counts")).to_contain_text("Tracks0")
    assert len(list(twelve_songs.rglob("*.flac"))) == 12


def test_the_ban_list_follows_and_a_double_click_allows_one(site, device):
    page = in_library(site, device)
    rows = page.locator("#never-list li")
    for track in (1, 2, 3):
        site.api("PUT", f"never/{track}")
    expect(rows).to_have_count(3)
    await_rest(rows.first)
    rows.first.get_by_role("button", name="Allow").dblclick(delay=200)
    expect(rows).to_have_count(2)
    rows.first.get_by_role("button", name="Allow").press("Enter")
    expect(rows).to_have_count(1)
    expect(rows.get_by_role("button", name="Allow")).to_be_focused()
    assert site.api("GET", "library")["counts"]["never"] == 1


def test_nothing_goes_if_more_would_than_was_shown(api, filled, twelve_songs):
    target = {"folder": twelve_songs.as_uri()}
    loss = api.post("removals/preview", json=target).json()
    assert (loss["tracks"], loss["history"]) == (12, 0)
    api.put("never/1")
    assert api.post("removals", json=target | {"tracks": 12, "history": 0}).status_code == 409
    assert filled.count() == 12


def test_a_folder_with_an_odd_name_is_removed_by_its_uri(api, empty_library, tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9 %41 '")).mkdir()
    empty_library.scanner.remember_folders([folder])
    [listed] = api.get("folders").json()
    assert listed["problem"] is None
    api.post("removals", json={"folder": listed["uri"], "tracks": 0, "history": 0})
    assert empty_library.folders() == {}


def test_scans_in_a_row_add_up_and_a_move_is_no_loss(api, scanned, songs):
    (songs / "organ").rename(songs / "pipes")
    (songs / "dance" / "0.flac").unlink()
    with scanned.scanner.lock.hold():
        for folder in ("dance", ""):
            api.post("scan", json={"paths": [str(songs / folder)]}).raise_for_status()
    eventually(lambda: not api.get("status").json()["scan"]["running"])
    scan = api.get("status").json()["scan"]
    counts = {name: scan[name] for name in ("added", "updated", "vanished", "returned")}
    assert counts == {"added": 0, "updated": 4, "vanished": 1, "returned": 0}
