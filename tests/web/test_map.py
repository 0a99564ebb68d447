"""The map, in a real browser."""

import re
from functools import partial

from playwright.sync_api import expect

import segue
from tests.music import song, write
from tests.programs import eventually
from tests.web.records import PRELUDES, RATE, playing, records, shop, visit
from tests.web.site import DESKTOP, PHONE, expect_told, press

__all__ = ["records", "shop"]

INKED = """(canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, i) => i % 4 === 3 && value > 128).length;
}"""


def open_map(site, device):
    page = visit(site, device, "map")
    expect(page.locator("#map-hint")).to_contain_text(re.compile("16 tracks.*Pick one"))
    return page


def find(page, words):
    """Return the place of the song on the screen, which is then the middle of the map."""
    page.get_by_label("Find a song on the map").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator("#map-held b")).to_contain_text(words)
    box = page.locator("#map").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def kind(page, name):
    return page.locator("#legend").get_by_role("button", name=name)


def test_on_a_phone_the_map_is_large_and_a_tap_only_names_a_point(shop):
    page = open_map(shop, PHONE)
    place = find(page, "Floor 2")
    page.keyboard.press("Escape")
    expect(page.locator("#map-held")).to_be_hidden()
    page.touchscreen.tap(*place)
    expect(page.locator("#map-held b")).to_have_text("Floor 2")
    assert shop.api("GET", "sessions") == []
    press(page.locator("#map-held").get_by_label("Start a radio"))
    expect(playing(page)).to_have_text("Floor 2")
    assert page.locator("#map").bounding_box()["height"] > 0.6 * PHONE["viewport"]["height"]


def test_a_chosen_genre_holds_for_clicks_keys_the_radio_and_the_lasso(shop):
    page = open_map(shop, DESKTOP)
    place = find(page, "Floor 2")
    press(kind(page, "Classical"))
    page.mouse.click(*place)
    page.locator("#map").press("Enter")
    expect(playing(page)).to_contain_text("Préludes")
    assert len(shop.api("GET", "sessions")) == 1
    heard = {playing(page).text_content()}
    shop.restart()
    for _ in range(3):  # A skip would otherwise lead away from what was skipped.
        page.locator("#skip").press("Enter")
        expect(playing(page)).not_to_have_text(re.compile("|".join(map(re.escape, heard))))
        heard.add(playing(page).text_content())
    assert heard < set(PRELUDES)

    press(page.get_by_label("Show the whole map"))
    press(page.get_by_role("button", name="Lasso"))
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + 12, box["y"] + 12)
    page.mouse.down()
    for right, down in [(1, 0), (1, 1), (0, 1)]:
        x, y = right * (box["width"] - 24), down * (box["height"] - 24)
        page.mouse.move(box["x"] + 12 + x, box["y"] + 12 + y)
    page.mouse.up()
    expect(page.locator("#playlist-view .track b:visible")).to_have_text(
        [re.compile("Préludes")] * 7
    )


def test_a_chosen_tempo_outlasts_new_music_and_a_restart(shop, device, tmp_path, workers):
    page = open_map(shop, device)
    page.get_by_label("Colour by").select_option("energy")
    expect(page.locator("#legend")).to_contain_text(
        re.compile("calm|Moderate|Lively|Intense", re.I)
    )
    page.get_by_label("Colour by").select_option("tempo")
    press(kind(page, "120–139"))
    shop.stop()
    with segue.Library(shop.folder) as library:
        library.add(write(tmp_path / "new.flac", song("dance", 9, 21, RATE), RATE, bpm="85"))
    shop.start()
    expect(page.locator("#map-hint")).to_contain_text(re.compile("17 tracks.*Pick one"))
    expect(kind(page, "80–99")).to_be_in_viewport()
    expect(kind(page, "120–139")).to_have_attribute("aria-pressed", "true")
    page.locator("#map").press("Enter")
    expect(page.locator("#map-tip")).to_contain_text(re.compile(r"1[23]\d bpm"))
    expect(playing(page)).to_have_text(page.locator("#map-tip b").inner_text())


def test_a_wheel_before_the_first_drawing_leaves_the_whole_map_in_view(shop):
    inked = []
    for is_early in (False, True):
        page, held = visit(shop, DESKTOP), []
        page.route("**/map/points*", lambda route, _, held=held: held.append(route))
        page.get_by_role("link", name="Map").click()
        eventually(lambda page=page, held=held: page.title() and held)
        page.locator("#map").hover(position={"x": 3, "y": 200})
        if is_early:
            page.locator("#map").dispatch_event("wheel", {"deltaY": -300})
        held[0].continue_()
        inked.append(eventually(partial(page.locator("#map").evaluate, INKED)))
    assert inked[0] == inked[1]


def test_a_row_leads_to_its_point_which_a_click_plays(shop):
    page = visit(shop, DESKTOP, "songs")
    press(page.locator("#results").get_by_label(f"About {PRELUDES[2]}"))
    press(page.get_by_role("button", name="Show on the map"))
    expect(page.locator("#map-held b")).to_have_text(PRELUDES[2])
    press(page.locator("#map"))
    expect(playing(page)).to_have_text(PRELUDES[2])
    page.locator("#map").press("f")
    page.keyboard.type("gone\n")
    expect_told(page, "not on the map")
