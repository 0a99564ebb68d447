"""Nothing moves or is drawn anew under a finger, whatever order the server answers in."""

import random

import pytest
from playwright.sync_api import expect

from tests.programs import eventually
from tests.web.records import playing, records, search, shop, visit
from tests.web.site import DESKTOP, PHONE, press

__all__ = ["records", "shop"]

CONTROLS = """() => [...document.querySelectorAll("#home-view :is(a, button)")]
    .filter((control) => control.checkVisibility({ visibilityProperty: true }))
    .map((control) => [(control.mark ??= Math.random()), control.getBoundingClientRect().y])"""
DRAW = """async (lists) => {
    const { drawEach, make } = await import("/static/dom.js");
    const list = make("ul");
    return lists.map((items) => {
        let made = 0;
        drawEach(list, items, (item) => (made++, make("li", {}, item)));
        return [list.textContent, made];
    });
}"""


def keep_station(site, name):
    [track] = site.api("GET", "tracks?q=floor 1")["tracks"]
    radio = site.api("POST", "radios", seeds=[track["id"]])
    site.api("PUT", f"radios/{radio['id']}/station", name=name)


@pytest.mark.parametrize("slow", ["sessions/*", "mixes", "stations"])
def test_no_control_shows_at_home_that_a_late_answer_moves(shop, slow):
    mixes = eventually(lambda: shop.api("GET", "mixes")["mixes"])  # Midnight may have passed.
    shop.api("POST", "sessions", playlist=mixes[0]["id"])
    keep_station(shop, "Late")
    page, held = shop.open(PHONE, at="about:blank"), []
    page.route(f"**/api/{slow}", lambda route: held.append(route))
    page.goto(shop.link)
    expect(page.locator("#suggestions li")).not_to_have_count(0)
    eventually(lambda: page.title() and held)
    early = page.evaluate(CONTROLS)
    page.unroute(f"**/api/{slow}")
    expect(playing(page)).not_to_be_empty()
    expect(page.locator("#recent li")).to_have_count(1)
    for part in ("#recent", "#mixes", "#home-stations", "#suggestions"):
        expect(page.locator(part)).to_be_visible()
    late = page.evaluate(CONTROLS)
    assert [control for control in early if control not in late] == []


def test_home_shows_while_answers_come_slower_than_it_asks(shop):
    page, held = shop.open(at="about:blank"), []
    page.route("**/api/mixes", lambda route: held.append(route))
    page.goto(shop.link)
    eventually(lambda: page.evaluate("dispatchEvent(new Event('focus'))") and len(held) > 1)
    held[0].continue_()
    expect(page.locator("#suggestions")).to_be_visible()


def test_a_part_of_home_that_fails_hides_no_other(shop):
    page = shop.open(at="about:blank")
    page.route("**/api/mixes", lambda route: route.abort())
    page.goto(shop.link)
    expect(page.locator("#suggestions")).to_be_visible()


def test_home_is_current_before_one_returns_to_it(shop):
    page = visit(shop, DESKTOP)
    press(page.locator("#mixes").get_by_role("button").first)
    press(search(page, "floor 1").locator(".main"))
    expect(page.locator("#source-name")).to_contain_text("Radio")
    expect(page.locator("#recent li")).to_have_count(1)
    expect(page.locator("#home-view")).to_be_hidden()


@pytest.mark.parametrize(
    ("address", "rows"), [("home", "#home-stations"), ("stations", "#stations")]
)
def test_a_press_counts_though_its_list_changes_before_it_ends(shop, address, rows):
    keep_station(shop, "Early")
    keep_station(shop, "Late")
    page = visit(shop, DESKTOP, address)
    first, second = page.locator(f"{rows} b").nth(0), page.locator(f"{rows} b").nth(1)
    pressed, other = first.text_content(), second.text_content()
    first.hover()
    page.mouse.down()
    [station] = [each for each in shop.api("GET", "stations") if each["name"] == other]
    shop.api("DELETE", f"stations/{station['id']}")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(second).to_have_count(0)
    with page.expect_request("**/api/radios"):
        page.mouse.up()
    expect(page.locator("#source-name")).to_contain_text(pressed)


def test_a_list_makes_elements_only_for_the_items_that_are_new(site):
    draw = random.Random(0)
    lists = [draw.choices("abcde", k=draw.randrange(8)) for _ in range(200)]
    expected = [
        ["".join(now), sum(max(0, now.count(item) - before.count(item)) for item in set(now))]
        for before, now in zip([[], *lists], lists, strict=False)
    ]
    assert site.open().evaluate(DRAW, lists) == expected
