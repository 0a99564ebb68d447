"""Home, search, artists, albums and rows, in a real browser."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

import segue
from tests.music import song, write
from tests.programs import eventually
from tests.web.records import (
    ARABIC,
    MARKUP,
    PRELUDES,
    playing,
    records,
    search,
    shop,
    visit,
)
from tests.web.site import DESKTOP, PHONE, Site, press

__all__ = ["records", "shop"]

IS_SEEN = """(element, last) => {
    const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    const range = new Range();
    range.setStart(text, last ? text.length - 1 : 0);
    range.setEnd(text, last ? text.length : 1);
    const [letter, box] = [range, element].map((each) => each.getBoundingClientRect());
    const [x, y] = [letter.x + letter.width / 2, letter.y + letter.height / 2];
    return x > box.left && x < Math.min(box.right, innerWidth) && y > box.top && y < box.bottom;
}"""


def assert_pictures_fill_their_tiles(place):
    place.scroll_into_view_if_needed()
    image = place.locator(".cover img").first
    expect(image).to_be_visible()
    boxes = "(img) => [img, img.parentNode].map((each) => each.getBoundingClientRect().toJSON())"
    own, tile = image.evaluate(boxes)
    assert own == pytest.approx(tile, abs=0.1)
    assert tile["width"] == pytest.approx(tile["height"], abs=1)


def test_home_plays_a_mix_and_offers_it_again_after_a_restart(shop, device):
    page = visit(shop, device)
    mix = page.locator("#mixes li").first
    assert_pictures_fill_their_tiles(mix)
    first = shop.api("GET", "mixes")["mixes"][0]
    press(mix.get_by_role("button"))
    expect(playing(page)).to_have_text(first["tracks"][0]["title"])
    assert_pictures_fill_their_tiles(
        page.locator("#suggestions li:not(:has-text('untagged'))").first
    )
    press(page.locator("#suggestions .main").first)
    expect(page.locator("#recent li")).to_contain_text([first["name"]])

    shop.restart()
    tab = shop.second_tab(page)
    press(tab.locator("#recent button", has_text=first["name"]))
    expect(tab.locator("#source-name")).to_contain_text(first["name"])
    expect(playing(tab)).to_have_text(first["tracks"][0]["title"])
    press(tab.locator("#mixes a").first)
    expect(tab).to_have_url(re.compile(f"#playlist/{first['id']}$"))


def test_a_station_that_is_kept_in_one_tab_is_at_home_in_another(shop):
    page = visit(shop, DESKTOP)
    tab = shop.second_tab(page)
    expect(tab.locator("#suggestions li")).not_to_have_count(0)
    press(search(page, "floor 1").locator(".main"))
    press(page.get_by_role("button", name="Keep as station"))
    page.get_by_role("dialog").get_by_role("textbox").fill("Late")
    page.keyboard.press("Enter")
    press(tab.locator("#home-stations").get_by_role("button", name="Play Late"))
    expect(tab.locator("#source-name")).to_contain_text("Late")


def test_the_first_scan_fills_home_and_a_list_that_is_scrolled(browser, tmp_path, workers):
    def add(library, numbers):
        for n in numbers:
            write(tmp_path / f"m/{n:03}.wav", song("dance", n, 2, 8000), 8000, title=f"Song {n}")
        library.add(tmp_path / "m")

    with (
        segue.Library(tmp_path / "library") as library,
        closing(Site(browser, library.folder)) as site,
    ):
        page = visit(site, PHONE)
        expect(page.locator("#welcome").get_by_label("Music folder")).to_be_visible()
        add(library, range(14))
        expect(page.locator("#suggestions li")).not_to_have_count(0)
        expect(page.locator("#welcome")).to_be_hidden()
        expect(page.locator("#mixes-note")).not_to_contain_text("Making")
        press(page.get_by_role("link", name="Songs", exact=True))
        rows, view = page.locator("#results li"), page.locator("#songs-view")
        rows.nth(13).locator(".main").focus()
        scrolled = view.evaluate("(view) => view.scrollTop")
        add(library, range(14, 55))
        expect(rows).to_have_count(50)
        expect(rows.nth(13).locator(".main")).to_be_focused()
        assert view.evaluate("(view) => view.scrollTop") == scrolled > 0
        page.locator("#more-results").scroll_into_view_if_needed()
        expect(rows).to_have_count(55)
    assert site.problems == []


def test_the_first_folder_is_added_at_home_which_says_if_all_goes_missing(browser, tmp_path):
    music = tmp_path / "music"
    write(music / "only.flac", song("dance", 0))
    with closing(Site(browser, tmp_path / "library")) as site:
        page = visit(site, DESKTOP)
        page.locator("#welcome").get_by_label("Music folder").fill(str(music))
        page.keyboard.press("Enter")
        expect(page.locator("#suggestions li")).to_have_count(1)
        expect(page.locator("#progress")).to_be_hidden()
        music.rename(tmp_path / "unplugged")
        site.api("POST", "scan", retry=False)
        expect(page.get_by_text("All your music was missing")).to_be_visible()
    assert site.problems == []


def test_an_album_is_reached_from_a_row_and_plays_across_its_discs(shop, device):
    page = visit(shop, device)
    press(search(page, "no 6 b minor").get_by_label("About"))
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(PRELUDES[5])
    press(page.get_by_role("dialog").get_by_role("link", name="Préludes"))
    expect(page.locator("#album-tracks b")).to_have_text(PRELUDES)
    expect(page.locator("#album-tracks h3")).to_have_text(["Disc 1", "Disc 2"])
    assert_pictures_fill_their_tiles(page.locator("#album-art"))
    press(page.get_by_role("button", name=f"Play {PRELUDES[3]}"))
    expect(playing(page)).to_have_text(PRELUDES[3])

    shop.restart()
    press(page.locator("#skip"))
    row = page.locator("#album-tracks .current")
    expect(row.locator("b")).to_have_text(PRELUDES[4])
    colour = "(row) => getComputedStyle(row).backgroundColor"
    assert row.evaluate(colour) != page.locator("#album-tracks li").last.evaluate(colour)
    tab = shop.second_tab(page)
    tab.goto(page.url)
    press(tab.get_by_role("button", name="Play the album"))
    expect(playing(tab)).to_have_text(PRELUDES[0])


def test_an_artist_is_found_and_leads_to_similar_ones(shop, device):
    page = visit(shop, device)
    search(page, "night")
    press(page.locator("#found-artists").get_by_role("link"))
    expect(page.locator("#artist-tracks b")).to_have_text(["Floor 0", "Floor 1", "Floor 2"])
    press(page.locator("#similar-artists a").first)
    expect(page.locator("#artist-name")).to_have_text("Day Shift")
    press(page.locator("#artist-radio"))
    expect(playing(page)).to_have_text(re.compile("Floor [345]"))
    press(page.locator("#artist-albums a"))
    expect(page.locator("#similar-albums b").first).to_have_text("Night Shift Live")
    page.go_back()
    expect(page.locator("#artist-name")).to_be_visible()

    page.get_by_role("searchbox").fill("onerror")
    press(page.locator("#found-artists").get_by_role("link", name="onerror"))
    page.reload()
    expect(page.locator("#artist-name")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    for address, message in {"artist/100%": "no artist “100%”", "album/x": "no such album"}.items():
        page.evaluate("(address) => (location.hash = address)", address)
        expect(page.locator("main .problem:visible")).to_contain_text(message)


def test_rows_show_covers_whole_titles_and_what_cannot_play(shop, device):
    page = visit(shop, device)
    rows = search(page, "preludes")
    expect(rows).to_have_count(7)
    assert_pictures_fill_their_tiles(rows.first)
    assert all(title.evaluate(IS_SEEN, True) for title in rows.locator("b").all())

    page.get_by_role("searchbox").fill(ARABIC[:5])
    expect(rows.locator("b")).to_have_text([ARABIC])
    assert rows.locator("b").evaluate(IS_SEEN)
    assert rows.locator("bdi").first.evaluate(IS_SEEN)
    page.get_by_role("searchbox").fill("gone")
    expect(rows.get_by_text("missing")).to_be_visible()

    tab = shop.second_tab(page)
    page.get_by_role("searchbox").fill("floor 4")
    expect(rows.locator("b")).to_have_text(["Floor 4"])
    expect(rows.locator(".ban-mark")).to_be_hidden()
    press(search(tab, "floor 4").locator(".main"))
    expect(playing(tab)).to_have_text("Floor 4")
    tab.evaluate("location.hash = 'playing'")
    assert_pictures_fill_their_tiles(tab.locator("#next"))
    press(tab.get_by_role("button", name="Never play"))
    expect(rows.locator(".ban-mark")).to_be_visible()


def test_a_double_click_acts_once_even_on_what_took_the_first_thing_s_place(shop, device):
    page = visit(shop, device)
    search(page, "preludes")
    press(page.locator("#found-albums a"))
    press(page.get_by_role("button", name="Play the album"))
    expect(playing(page)).to_have_text(PRELUDES[0])
    page.evaluate("addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1))")
    box = page.locator("#skip").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if device is PHONE:
        # With their own times, so that a busy machine cannot part them.
        touch, now = page.context.new_cdp_session(page), page.evaluate("Date.now() / 1000")
        for step, (kind, points) in enumerate([("Start", [{"x": x, "y": y}]), ("End", [])] * 2):
            event = {"type": f"touch{kind}", "touchPoints": points, "timestamp": now + step / 20}
            touch.send("Input.dispatchTouchEvent", event)
    else:
        page.mouse.dblclick(x, y)
    expect(playing(page)).to_have_text(PRELUDES[1])
    assert eventually(lambda: page.evaluate("window.clicks")) == 1
    page.locator("#skip").press("Enter")
    expect(playing(page)).to_have_text(PRELUDES[2])


def test_enter_plays_the_first_song_of_these_very_words_or_else_leaves_the_field_in_use(shop):
    page = visit(shop, DESKTOP)
    field = page.get_by_role("searchbox")
    field.fill("nonesuch")
    field.press("Enter")
    expect(page.locator("#found-title")).to_contain_text("Nothing matches")
    page.keyboard.type("x")
    expect(field).to_have_value("nonesuchx")
    search(page, "floor")
    field.press_sequentially(" 5\n")
    expect(playing(page)).to_have_text("Floor 5")


def test_words_that_are_typed_before_the_page_is_ready_are_searched_for(site):
    page, held = site.open(), []
    page.route("**/api/status", lambda route: held.append(route))
    page.reload()
    page.get_by_role("searchbox").fill("organ1")
    page.unroute("**/api/status")
    expect(page.locator("#found-title")).to_have_text("1 song found")
