"""The Playlist section in a real browser. Songs are like “Étude organ1” by “Organ Band 1”."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

import segue
from tests.programs import eventually
from tests.web.listener import Listener
from tests.web.site import DESKTOP, PHONE, Site, await_rest, expect_told, press


class Section:
    """The section in one tab, worked with a finger where there is a touch screen."""

    def __init__(self, site, page):
        self.site, self.page, self.view = site, page, page.locator("#playlist-view")
        self.rows = page.locator("#built-tracks > li")
        self.problem = page.locator("#builder-problem .problem")
        page.locator("nav a[aria-current]").wait_for()

    def go(self, where=""):
        self.page.evaluate("hash => location.hash = hash", f"playlist/{where}".rstrip("/"))
        shown = f"[data-page={'list' if isinstance(where, int) else where or 'shelf'}]"
        self.page.locator(f"#playlist-view{shown}[aria-busy=false]").wait_for()
        return self

    def open(self, **body):
        return self.go(self.site.api("POST", "playlists", **body)["id"])

    def press(self, target, **options):
        if isinstance(target, str):
            target = self.page.get_by_role("button", name=target, exact=True)
        press(target, **options)

    def unfold(self, *sections):
        for name in sections:
            self.press(self.page.locator(f"#{name} > summary").first)

    def field(self, label):
        return self.view.get_by_label(re.compile(rf"^\s*{label}")).first

    def answer(self, text, verb):
        self.page.locator("#answer").fill(text)
        self.press(self.page.get_by_role("dialog").get_by_role("button", name=verb))

    def titles(self):
        expect(self.view).to_have_attribute("aria-busy", "false")
        return [text.split()[-1] for text in self.rows.locator("b").all_text_contents()]

    def shows(self, titles):
        expect(self.rows.locator("b")).to_have_text([f"Étude {title}" for title in titles])

    def stored(self):
        expect(self.view).to_have_attribute("data-page", "list")
        expect(self.view).to_have_attribute("aria-busy", "false")
        return self.site.api("GET", f"playlists/{self.page.url.rpartition('/')[2]}")

    def hold(self, pattern):
        """Return a list that gathers the matching requests, which go on only when told to."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))
        return held

    def first_of(self, held):
        return eventually(lambda: self.page.evaluate("0") or held)[0]

    def download(self):
        with self.page.expect_download() as download:
            self.press(self.page.get_by_role("dialog").get_by_role("button", name="Download"))
        text = download.value.path().read_text("utf-8")
        return download.value.suggested_filename, re.findall(r"Étude (\w+)", text)


@pytest.fixture(scope="module")
def _shared(browser, _scanned_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("playlists") / "served"
    with closing(Site.copy_of(_scanned_once, browser, folder)) as site:
        yield site


@pytest.fixture
def section(_shared, device):
    for playlist in _shared.api("GET", "playlists"):
        _shared.api("DELETE", f"playlists/{playlist['id']}")
    _shared.problems.clear()
    page = _shared.open(device)
    with closing(page.context):
        yield Section(_shared, page)
        await_rest(page.locator("body"))  # Or the server may still be at work in the next test.
    assert _shared.problems == []


@pytest.fixture(scope="module")
def ids(_scanned_once):
    return {track.title.split()[-1]: track.id for track in _scanned_once.tracks()}


def test_a_list_is_built_with_no_seed_then_named_and_kept(section):
    section.go("new")
    expect(section.field("Voice")).to_be_disabled()
    expect(section.view.locator("#needs-model a")).to_have_attribute("href", "#library")
    section.field("Genres").fill("plu")
    section.press("plucked")
    section.field("Shape").select_option(label="Calm to lively")
    section.field("Length").fill("3")
    section.press("Make playlist")
    expect(section.rows).to_have_count(3)
    expect(section.rows.first).to_be_in_viewport()
    request = section.stored()["recipe"]["request"]
    assert (request["filters"], request["order"]) == ({"genre": ["plucked"]}, "rising")
    titles = section.titles()

    section.site.api("POST", "playlists", tracks=[], name="Taken", saved=True)
    section.press("Save")
    section.answer("taken", "Save")
    expect(section.page.get_by_role("dialog")).to_contain_text("already a playlist")
    section.answer("<b>Sunday", "Save")
    expect(section.page.locator("#list-kind")).to_have_text("Saved playlist")

    section.site.restart(port=0)
    section.page.goto(section.site.link)
    later = Section(section.site, section.page).go()
    later.press(later.view.get_by_role("link", name="<b>Sunday"))
    later.shows(titles)
    assert later.page.evaluate("[...document.querySelectorAll('main *')]"
        ".every(element => element.getBoundingClientRect().right <= innerWidth)")  # fmt: skip
    later.press("Delete")
    later.press(later.page.locator("#agree"))
    expect(later.page.locator("#saved-lists li b")).to_have_text(["Taken"])


def test_edits_act_once_on_their_own_row_even_from_a_tab_that_is_behind(section, ids):
    titles = ["organ0", "dance1", "organ0", "dance2", "dance3", "plucked0"]
    key = section.open(tracks=[ids[title] for title in titles]).stored()["id"]
    other = Section(section.site, section.site.second_tab(section.page)).go(key)

    cross = section.rows.nth(1).get_by_label("Remove")
    box = cross.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    section.page.mouse.click(*spot)
    expect(section.rows).to_have_count(5)
    section.page.mouse.move(*spot)
    section.page.mouse.down(click_count=2)  # By now the next row's button lies there.
    section.page.mouse.up(click_count=2)
    assert section.titles() == ["organ0", "organ0", "dance2", "dance3", "plucked0"]
    other.shows(section.titles())

    # Another device edits, of which no tab is told.
    entries = [row["entry"] for row in section.stored()["rows"]]
    section.site.api("DELETE", f"playlists/{key}/entries/{entries[0]}")
    section.rows.nth(2).get_by_label("Remove").dispatch_event("click")
    section.shows(["organ0", "dance3", "plucked0"])
    section.site.api("DELETE", f"playlists/{key}/entries/{entries[3]}")
    section.rows.nth(2).get_by_label(re.compile("Move .* up")).dispatch_event("click")
    expect_told(section.page, "nothing was moved")
    section.shows(["organ0", "plucked0"])

    section.press("Undo removing “Étude dance3”")
    if section.page.locator("#reorder").is_visible():
        section.press("Reorder")
    section.press(section.rows.nth(0).get_by_label(re.compile("Move .* down")))
    section.field("Add a song").fill("dance0")
    section.field("Add a song").press("Enter")
    other.shows(["dance3", "organ0", "plucked0", "dance0"])
    section.press("Delete")
    section.press(section.page.locator("#agree"))
    expect(other.page.locator("#list-gone")).to_have_text("That playlist is no longer there.")


def test_the_player_follows_an_edit_to_the_list_that_plays(section, ids):
    section.open(tracks=[ids[title] for title in ("organ0", "dance1", "dance2")])
    listener = Listener(section.page)
    section.press(section.page.locator("#play-list"))
    expect(listener.title).to_have_text("Étude organ0")
    listener.touch(section.rows.nth(1).get_by_label("Remove"), twice=True)
    expect(section.page.locator("#next b")).to_have_text(["Étude dance2"])
    assert section.titles() == ["organ0", "dance2"]


def test_play_and_download_wait_for_what_was_just_typed(section, ids):
    section.open(request={"seeds": [ids["organ0"]], "n": 12, "order": "rank"})
    section.unfold("settings", "more-filters")
    held = section.hold("**/request")
    section.field("No genres").fill("dance")
    section.press("Download", hasty=True)
    route = section.first_of(held)
    expect(section.page.get_by_role("dialog")).to_have_count(0)
    route.continue_()
    name, titles = section.download()
    assert (name, titles) == ("Like Étude organ0.m3u", section.titles())
    assert len(titles) == 8

    held.clear()
    section.field("No genres").fill("plucked")
    with section.page.expect_response("**/api/sessions") as started:
        section.press(section.page.locator("#play-list"), hasty=True)
        section.first_of(held).continue_()
    assert started.value.json()["length"] == 4


def test_a_seed_of_several_songs_can_be_taken_out_after_a_change(section, ids):
    section.open(request={"seeds": [[ids["organ0"], ids["organ1"]], ids["dance0"]], "n": 12})
    section.unfold("settings")
    section.field("Length").fill("5")
    section.page.keyboard.press("Tab")
    expect(section.rows).to_have_count(5)
    section.press("Take out 2 songs")
    expect(section.page.locator("#pick-seeds .chip")).to_have_text(["Étude dance0"])


def test_nothing_in_the_form_is_ignored(section, ids):
    section.open(request={"seeds": [ids["organ0"]], "n": 12})
    section.press(section.rows.filter(has_text="organ1").get_by_label("Remove"))
    section.unfold("settings", "more-filters")
    section.field("No artists").fill("dance b")
    section.press(section.page.locator("#play-list"))
    expect(section.problem).to_contain_text('More than one artist fits "dance b"')
    key = section.stored()["id"]
    assert key not in [session["playlist"] for session in section.site.api("GET", "sessions")]
    section.press("Drop the change")

    section.field("No artists").fill("dan 1, Plucked Band 2")
    section.field("No artists").press("Enter")
    expect(section.rows).to_have_count(9)
    assert not {"organ1", "dance1", "plucked2"} & set(section.titles())
    section.unfold("more-filters")
    summary = section.page.locator("#more-filters > summary")
    expect(summary.get_by_text("No artists: Dance Band 1, Plucked Band 2")).to_be_visible()

    section.field("Length").fill("1")
    section.field("Unit").select_option("minutes")
    section.field("Travel to").fill("dance")
    section.field("Travel to").blur()
    expect(section.problem).to_contain_text("More than one song fits “dance” under Travel to")
    section.field("Travel to").fill("dance3")
    section.field("Travel to").blur()
    expect(section.page.locator("#list-name")).to_have_text("From Étude organ0 to Étude dance3")
    rows = section.stored()["rows"]
    assert sum(row["track"]["duration"] for row in rows) == pytest.approx(60, abs=10)
    assert section.titles()[-1] == "dance3"
    expect(section.field("Shape")).to_be_disabled()

    avoided = section.titles()[1]
    section.unfold("more-filters")
    section.field("Stay away from").fill(avoided)
    section.field("Stay away from").press("Enter")
    expect(section.rows.filter(has_text=avoided)).to_have_count(0)
    section.unfold("settings")
    summary = section.page.locator("#settings > summary")
    expect(summary.get_by_text(f"Stay away from: Étude {avoided}")).to_be_visible()


def test_enter_in_the_picker_takes_the_result_for_what_is_typed(section):
    field = section.go("new").field("Start from")
    field.fill("organ")
    expect(section.page.locator("#pick-seeds .popup li")).to_have_count(4)
    held = section.hold("**/api/tracks?q=dance2*")
    field.fill("dance2")
    field.press("Enter")
    eventually(lambda: section.page.evaluate("0") or len(held) == 2)
    for route in held:
        route.continue_()
    expect(section.page.locator("#pick-seeds .chip")).to_have_text(["Étude dance2"])


def test_a_songs_buttons_and_the_lasso_make_new_drafts(section, ids):
    def call(expression):
        section.page.evaluate(f"import('/static/views/playlist.js').then(it => it.{expression})")

    def name_is(text):
        expect(section.page.locator("#list-name")).to_have_text(text)

    organ, dance = (section.site.api("GET", f"tracks/{ids[t]}") for t in ("organ0", "dance0"))
    songs = [f"{{id: {track['id']}, title: '{track['title']}'}}" for track in (organ, dance)]
    call(f"buildFrom({songs[0]})")
    section.press(section.rows.last.get_by_label("Remove"))
    expect(section.rows).to_have_count(11)
    call(f"draftOf({list(ids.values())[:5]}, {{name: 'Lasso', sort: true, notice: 'A sample.'}})")
    name_is("Lasso")
    expect(section.page.locator("#list-notice p")).to_have_text("A sample.")
    call(f"travelWith({songs[0]})")
    expect(section.field("Travel to")).to_be_focused()
    section.field("Length").fill("4")
    call(f"travelWith({songs[1]})")
    name_is("From Étude organ0 to Étude dance0")
    section.go()
    facts = [re.compile(text) for text in ("From.*4 tracks", "Lasso5 tracks", "11 tracks.*Edited")]
    expect(section.page.locator("#draft-lists li")).to_have_text(facts)


def test_a_mix_is_downloaded_and_kept_as_a_copy(section):
    with segue.Library(section.site.folder) as library:
        mix = library.mixes()[0]
    titles = [track.title.split()[-1] for track in mix]
    section.go(mix.id).shows(titles)
    expect(section.rows.get_by_label("Remove")).to_have_count(0)
    section.press("Download")
    assert section.download()[1] == titles
    section.press("Keep a copy")
    section.answer("Mine", "Save")
    expect(section.page.locator("#list-name")).to_have_text("Mine")
    section.rows.first.get_by_label("Remove").press("Enter")
    section.shows(titles[1:])
    expect(section.rows.first.get_by_label("Remove")).to_be_focused()
    section.go(mix.id).shows(titles)


@pytest.mark.parametrize("device", [DESKTOP], ids=["desktop"])
def test_a_list_from_the_command_line_keeps_all_that_it_asked_for(section, twelve_songs):
    asked = {"within": twelve_songs / "organ", "energy": "0-1", "weights": {"rhythm": 4}}
    with segue.Library(section.site.folder) as library:
        saved = library.playlist("artist:organ band 1", 2, save="Typed", **asked)
        section.go(saved.details.id)
        expect(section.page.locator("#settings > summary")).to_contain_text("Within: ")
        section.unfold("settings")
        section.field("Length").fill("3")
        section.field("Length").press("Enter")
        expect(section.rows).to_have_count(3)
        assert library.saved_playlist("Typed").details.request == saved.details.request | {"n": 3}


@pytest.mark.parametrize("device", [DESKTOP], ids=["desktop"])
def test_a_list_that_the_first_release_held_in_the_browser_is_saved_once(section, ids):
    key = f"{section.site.api('GET', 'status')['library']} draft"
    draft = {"tracks": [{"id": ids["dance1"]}, {"id": ids["organ2"]}], "edited": True}
    section.page.evaluate(
        "([key, draft]) => localStorage[key] = JSON.stringify(draft)", [key, draft]
    )
    section.press(section.go().view.get_by_role("link", name="From this browser"))
    section.shows(["dance1", "organ2"])
    expect(section.go().view.locator("#shelf li")).to_have_count(1)


def test_forgotten_and_banned_tracks_do_not_block_the_download(site, ids):
    section = Section(site, site.open(PHONE))
    titles = section.open(request={"seeds": [ids["organ0"]], "n": 4}).titles()
    with segue.Library(site.folder) as library:
        library.forget(f"id:{ids['organ0']}")
        library.never(library.track(titles[1]))
    section.press("Download")
    assert section.download()[1] == titles[2:]
    section.press("Choose other tracks")
    expect_told(section.page, "Take it out of the settings.")


def test_lists_catch_up_with_a_server_that_was_away_and_with_other_devices(site, ids):
    section = Section(site, site.open()).open(tracks=[ids["organ0"], ids["organ1"]], name="One")
    page = section.page
    site.stop()
    with segue.Library(site.folder) as library:
        library.forget(library.track("organ0"))
    site.start()
    section.shows(["organ1"])

    section.go()
    site.api("POST", "playlists", tracks=[ids["dance0"]], name="Two")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#draft-lists b")).to_have_text(["Two", "One"])
