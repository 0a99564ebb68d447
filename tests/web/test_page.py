"""The real page in Chromium, against `segue serve`."""

import re
import shutil
import subprocess
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.music import song, write
from tests.programs import SEGUE, eventually, require

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
PLAYING = "[...document.querySelectorAll('audio')].find((audio) => !audio.paused)"
SECONDS = 90


@pytest.fixture(scope="module")
def music(twelve_songs, tmp_path_factory):
    folder = shutil.copytree(twelve_songs, tmp_path_factory.mktemp("page") / "music")
    write(folder / "lossless.m4a", song("organ", 7, seconds=90), codec="alac", title="Lossless")
    write(folder / "markup.flac", song("dance", 7), title=MARKUP, artist=MARKUP, genre=MARKUP)
    write(folder / "doomed.flac", song("dance", 8), title="Doomed")
    return folder


@pytest.fixture(scope="module")
def first_visit(music):
    """A page on which the music has been added, as a new user would add it."""
    chromium = require("chromium")
    command = [*SEGUE, "--library", music.parent / "library", "serve", "--port", "0"]
    expect.set_options(timeout=1000 * SECONDS)
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            flags = ["--disable-gpu", "--autoplay-policy=no-user-gesture-required"]
            browser = playwright.chromium.launch(executable_path=chromium, args=flags)
            page = browser.new_context(reduced_motion="reduce").new_page()
            page.set_default_timeout(1000 * SECONDS)
            page.problems = problems = []
            link = server.stdout.readline().strip()
            own = (link.partition("?")[0], "blob:", "data:")
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda note: "Policy" in note.text and problems.append(note.text))
            page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
            page.goto(link)
            page.locator("#welcome").get_by_label("Music folder").fill(str(music))
            page.keyboard.press("Enter")
            expect(page.locator("#progress")).to_be_visible()
            expect(page.locator("#results li")).to_have_count(15)
            expect(page.locator("#progress")).to_be_hidden()
            yield page
        finally:
            server.terminate()


@pytest.fixture
def page(first_visit):
    first_visit.set_viewport_size({"width": 1280, "height": 720})
    yield first_visit
    assert first_visit.problems == []


def find(page, words):
    page.get_by_role("searchbox").fill(words)
    expect(page.locator("#found-title")).to_have_text("1 song found")
    return page.locator("#results li", has_text=re.compile(words, re.IGNORECASE))


def play(page, words):
    """Songs play slowly, so that none ends by itself while a busy machine runs a test."""
    slow = "(all) => all.forEach((a) => (a.playbackRate = a.defaultPlaybackRate = 0.2))"
    page.locator("audio").evaluate_all(slow)
    find(page, words).locator(".main").click()
    expect(page.locator("#source-name")).to_contain_text(words, ignore_case=True)
    settle(page)
    expect(page.locator("#next li")).to_have_count(1)


def settle(page):
    """Wait until the player has taken all its steps."""
    page.evaluate("import('/static/player/player.js').then((m) => m.player.refresh())")


def clock(page):
    return page.evaluate(f"{PLAYING}?.currentTime ?? 0")


def verdicts(page):
    script = "import('/static/player/player.js').then((m) => m.player.source.outlook.trail)"
    return [step["verdict"] for step in page.evaluate(script)]


def title(page):
    return page.locator("#title")


def test_the_token_leaves_the_address(page):
    assert "token" not in page.url


def test_a_song_plays_and_its_end_is_a_yes_and_a_skip_changes_what_is_next(page):
    play(page, "organ1")
    eventually(lambda: clock(page) > 0.3)
    for expected in (["seed", None], ["seed", "accepted", None]):
        coming = page.locator("#next b").inner_text()
        eventually(lambda: clock(page) > 0)
        page.evaluate(f"{PLAYING}.playbackRate = 8")
        expect(title(page)).to_have_text(coming)
        eventually(lambda expected=expected: verdicts(page) == expected)

    eventually(lambda: clock(page) > 0)
    skipped, queue = title(page).inner_text(), page.locator("#coming").inner_text()
    page.get_by_role("button", name="Skip").click()
    eventually(lambda: verdicts(page) == ["seed", "accepted", "skipped", None])
    assert page.locator("#coming").inner_text() != queue
    page.keyboard.press("u")
    expect(title(page)).to_have_text(skipped)
    assert page.evaluate("navigator.mediaSession.metadata.title") == skipped


def test_seeking_to_the_end_is_no_yes(page):
    play(page, "organ3")
    for expected in (["seed", None], ["seed", None, None]):
        eventually(lambda: clock(page) > 0)
        page.locator("#seek").press("End")
        eventually(lambda expected=expected: verdicts(page) == expected)


def test_what_was_heard_before_a_reload_counts(page):
    play(page, "plucked1")
    eventually(lambda: clock(page) > 0)
    page.get_by_role("button", name="Skip").click()
    eventually(lambda: verdicts(page) == ["seed", None])
    eventually(lambda: clock(page) > 0)
    page.evaluate(f"{PLAYING}.playbackRate = 4")
    eventually(lambda: clock(page) > 6.5)
    page.reload()
    eventually(lambda: clock(page) > 6.5)
    eventually(lambda: verdicts(page)[1] == "accepted")


def test_alac_plays_and_seeks_and_a_reload_resumes(page):
    play(page, "Lossless")
    eventually(lambda: clock(page) > 0)
    page.locator("#seek").fill("60")
    eventually(lambda: clock(page) > 60.3, seconds=30)
    page.reload()
    expect(title(page)).to_have_text("Lossless")
    assert eventually(lambda: clock(page)) > 60


def test_each_tab_resumes_its_own_radio(page):
    play(page, "organ2")
    with page.context.new_page() as other:
        other.goto(page.url)
        expect(title(other)).to_have_text("Étude organ2")
        play(other, "dance2")
    page.reload()
    expect(title(page)).to_have_text(re.compile("Étude"))
    assert title(page).inner_text() == "Étude organ2"
    page.get_by_role("button", name="Skip").click()
    eventually(lambda: verdicts(page) == ["seed", None])


def test_typing_on_after_a_search_that_found_nothing_sets_off_no_shortcut(page):
    field = page.get_by_role("searchbox")
    field.fill("nonesuch")
    expect(page.locator("#found-title")).to_contain_text("Nothing matches")
    field.evaluate("(field) => field.onkeydown({ key: 'Enter' })")  # To wait until it is done.
    page.keyboard.type("x")
    assert field.input_value() == "nonesuchx"


def test_the_first_tab_stop_leads_to_the_player(page):
    play(page, "organ3")
    page.reload()
    expect(title(page)).to_have_text("Étude organ3")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "toggle"


def test_a_phone_shows_the_playlist_that_was_asked_for(page):
    page.set_viewport_size({"width": 375, "height": 667})
    find(page, "dance3").get_by_label("Make a playlist").click()
    expect(page.locator("#built-tracks li").first).to_be_in_viewport()


def test_a_playback_error_is_not_a_skip(page, music):
    play(page, "dance1")
    (music / "doomed.flac").unlink()
    page.evaluate(
        """async () => {
            const { tracks } = await (await import("/static/api.js")).get("tracks?q=doomed");
            (await import("/static/player/player.js")).player.jumpTo(tracks[0]);
        }"""
    )
    expect(page.locator("#toast")).to_contain_text("Cannot play Doomed")
    expect(title(page)).not_to_have_text(re.compile("Doomed|dance1"))
    eventually(lambda: clock(page) > 0)
    settle(page)
    assert verdicts(page) == ["seed", None]


def test_a_track_that_was_loaded_ahead_and_then_fails_is_passed_over(page):
    play(page, "plucked1")
    coming = page.locator("#next b").inner_text()
    page.get_by_role("button", name="Skip").click()
    expect(title(page)).to_have_text(coming)
    eventually(lambda: clock(page) > 0)
    page.route(re.compile("transcode"), lambda route: route.abort(), times=1)
    page.evaluate(f"{PLAYING}.dispatchEvent(new Event('error'))")
    expect(title(page)).not_to_have_text(coming)


def test_a_library_whose_music_is_all_missing_says_so(page):
    with page.context.new_page() as other:
        status = page.evaluate("import('/static/api.js').then((m) => m.get('status'))")
        other.route("**/status", lambda r: r.fulfill(json=status | {"tracks": 0, "missing": 15}))
        other.goto(urljoin(page.url, "/"))
        expect(other.get_by_text("All your music was missing")).to_be_visible()


def test_a_playlist_is_edited_and_downloaded(page, music):
    find(page, "plucked2").get_by_label("Make a playlist").click()
    page.locator("[name=amount]").fill("4")
    page.keyboard.press("Tab")
    rows = page.locator("#built-tracks li")
    expect(rows).to_have_count(4)
    paths = [row.locator(".main").get_attribute("title") for row in rows.all()]
    assert paths[0] == str(music / "plucked" / "2.flac")
    rows.nth(3).get_by_label("Remove").click()
    rows.nth(0).get_by_label(re.compile(" down$")).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    lines = download.value.path().read_text("utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == [paths[1], paths[0], paths[2]]


def test_the_map_plays_what_is_clicked_and_lassoes_a_playlist(page):
    page.get_by_role("link", name="Map").click()
    expect(page.locator("#map-hint")).to_contain_text(re.compile("15 tracks.*Pick one"))
    canvas, tip = page.locator("#map"), page.locator("#map-tip")
    canvas.press("-")
    pointed, box, spot = tip.locator("b").inner_text(), canvas.bounding_box(), tip.bounding_box()
    page.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] + 16)
    expect(page.locator("#source-name")).to_contain_text(pointed)

    page.get_by_role("button", name="Lasso").click()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    for right, down in [(1, 0), (1, 1), (0, 1)]:
        x, y = right * (box["width"] - 40), down * (box["height"] - 40)
        page.mouse.move(box["x"] + 20 + x, box["y"] + 20 + y)
    page.mouse.up()
    expect(page.locator("#built-tracks li")).to_have_count(15)


def test_markup_in_a_tag_stays_text(page):
    play(page, "onerror")
    page.get_by_role("button", name="Keep as station").click()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Stations").click()
    expect(page.locator("#stations b")).to_have_text(MARKUP)
    expect(page.locator("#source-name")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
