"""The player in Chromium: each kind of thing that a listener does, and what may come between."""

import re
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

import segue
from tests.conftest import scan_in_process
from tests.music import song, write
from tests.programs import eventually
from tests.web.listener import DECK, SOUNDING, Listener
from tests.web.site import PHONE, Site, await_rest, expect_told, press

LONG = "Twenty-four Preludes, Op. 28, for Piano: No. 15 in D-flat major, Sostenuto (Raindrop)"
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'

HOLD_NEXT_REPORT = """() => {
    const send = fetch;
    window.fetch = (address, options) => {
        if (!address.endsWith("/progress")) return send(address, options);
        window.fetch = send;
        return new Promise(() => {});
    };
}"""


@pytest.fixture(scope="module")
def odd_library(twelve_songs, tmp_path_factory):
    """The twelve songs, and some odd ones. The files of "Doomed" go after the scan."""
    music = shutil.copytree(twelve_songs, tmp_path_factory.mktemp("odd") / "music")
    write(music / "lossless.m4a", song("organ", 7, seconds=90), codec="alac", title="Lossless")
    write(music / "markup.flac", song("dance", 7), title=MARKUP, artist=MARKUP)
    for number, (title, gain) in enumerate([(LONG, "-6 dB"), ("Finale", "0 dB")]):
        tags = {"title": title, "artist": "Chopin", "album": "Preludes", "track": str(number + 1)}
        gains = {"REPLAYGAIN_TRACK_GAIN": gain, "REPLAYGAIN_ALBUM_GAIN": "-20 dB"}
        write(music / "preludes" / f"{number}.flac", song("plucked", 7 + number), **tags, **gains)
    for number in range(5):
        write(music / f"doomed/{number}.flac", song("dance", 8 + number), title=f"Doomed{number}")
    with segue.Library(music.parent / "library") as library:
        with pytest.MonkeyPatch.context() as patch:
            scan_in_process(patch)
            library.add([music])
        shutil.rmtree(music / "doomed")
        yield library


@pytest.fixture
def odd_site(browser, odd_library, tmp_path):
    with closing(Site.copy_of(odd_library, browser, tmp_path / "served")) as site:
        yield site
    assert site.problems == []


def found(site, words):
    return site.api("GET", f"tracks?q={words}")["tracks"]


def heard(site):
    return [(p["track"]["title"], p["verdict"]) for p in site.api("GET", "history")["plays"]][::-1]


def test_a_radio_outlasts_a_restart_a_second_tab_and_another_port(site, device):
    one = Listener(site.open(device))
    one.start_radio("organ1")
    one.hear_out()
    skipped = one.hear()
    site.restart()
    two = Listener(site.second_tab(one.page))
    expect(two.title).to_have_text(skipped)
    two.start_radio("dance2")
    eventually(lambda: not one.is_sounding)
    one.press("Skip")
    assert one.verdicts == ["seed", "skipped", None]
    expect(one.page.locator("#source-name")).to_have_text("Radio from “Étude organ1”")
    two.page.reload()
    expect(two.title).to_have_text("Étude dance2")

    title = one.hear()
    one.seek(7)
    eventually(lambda: site.api("GET", "sessions")[0]["seconds"] >= 7)
    one.page.context.close()
    site.restart(port=0)
    three = Listener(site.open(device))
    expect(three.title).to_have_text(title)
    assert (three.second, three.is_sounding) == (pytest.approx(7.5, abs=0.5), False)


def test_a_paused_device_takes_over_from_where_another_has_got_to(site):
    desk = Listener(site.open())
    desk.start_radio("organ1")
    desk.press("Skip")
    title = desk.hear()
    phone = Listener(site.open(PHONE))
    expect(phone.title).to_have_text(title)
    desk.seek(5)
    eventually(lambda: desk.second > 5.1)
    desk.press("Pause")
    eventually(lambda: site.api("GET", "sessions")[0]["seconds"] == desk.second)
    phone.page.evaluate("dispatchEvent(new Event('focus'))")
    eventually(lambda: phone.second == pytest.approx(desk.second, abs=0.01))


def test_a_slow_report_of_the_place_does_not_undo_a_later_one(site):
    listener, held = Listener(site.open()), []
    listener.start_radio("organ1")
    listener.press("Pause")
    await_rest(listener.title)
    listener.page.route("**/progress", lambda route: held.append(route), times=1)
    listener.seek(3)
    eventually(lambda: listener.page.title() and held)
    listener.seek(8)
    listener.settle()
    held[0].continue_()
    await_rest(listener.title)
    assert site.api("GET", "sessions")[0]["seconds"] == 8


def test_a_reload_goes_on_from_the_very_moment(site):
    listener = Listener(site.open())
    listener.start_radio("organ1")
    # A browser tells of a track's progress only a few times a second. Here it never does.
    listener.page.evaluate("addEventListener('timeupdate', (e) => e.stopPropagation(), true)")
    listener.seek(5)
    eventually(lambda: listener.second > 5.01)
    listener.page.add_init_script("HTMLMediaElement.prototype.play = async () => {}")
    listener.page.reload()
    expect(listener.title).to_have_text("Étude organ1")
    assert listener.second > 5.01


@pytest.mark.parametrize("state", ["playing", "paused"])
def test_a_seek_is_kept_if_the_page_is_left_while_a_report_is_slow(site, state):
    listener = Listener(site.open())
    listener.start_radio("organ1")
    if state == "paused":
        listener.press("Pause")
    await_rest(listener.title)
    listener.page.evaluate(HOLD_NEXT_REPORT)
    listener.seek(3)
    listener.seek(8)
    listener.page.goto("about:blank")
    eventually(lambda: site.api("GET", "sessions")[0]["seconds"] >= 8)


def test_a_paused_page_that_is_left_does_not_undo_what_another_has_played(site):
    desk = Listener(site.open())
    desk.start_radio("organ1")
    desk.press("Pause")
    await_rest(desk.title)
    phone = Listener(site.open(PHONE))
    expect(phone.title).to_have_text("Étude organ1")
    phone.seek(8)
    await_rest(phone.title)
    desk.page.reload()
    expect(desk.title).to_have_text("Étude organ1")
    assert site.api("GET", "sessions")[0]["seconds"] == 8


def test_the_place_in_a_track_that_never_loaded_does_not_pass_to_the_next(site):
    listener, held = Listener(site.open()), []
    listener.start_radio("organ1")
    listener.press("Pause")
    listener.seek(8)
    [track] = found(site, "organ1")
    listener.page.route(f"**/tracks/{track['id']}/audio?*", lambda route: held.append(route))
    listener.page.reload()
    expect(listener.title).to_have_text("Étude organ1")
    listener.start_radio("dance2")
    assert listener.second < 8
    for route in held:
        route.abort()


def test_a_slow_report_about_what_was_left_does_not_make_it_the_last_played(site):
    listener, held = Listener(site.open()), []
    listener.start_radio("organ1")
    row = listener.find("dance2").locator(".main")
    listener.page.route("**/progress", lambda route: held.append(route), times=1)
    press(row, hasty=True)
    eventually(lambda: listener.page.title() and held)
    listener.page.route("**/progress", lambda route: route.abort())  # No later one puts it right.
    listener.page.wait_for_timeout(1000)
    held[0].continue_()
    expect(listener.title).to_have_text("Étude dance2")
    await_rest(listener.title)
    assert site.api("GET", "sessions")[0]["track"]["title"] == "Étude dance2"


def test_double_clicks_act_once_and_undo_says_what_it_took_back(site, device):
    listener = Listener(site.open(device))
    page = listener.page
    listener.start_radio("organ1")
    listener.hear_out()
    liked = listener.hear_out()
    for button, undone in [("Skip", "the skip of"), ("Never play", "Never play for")]:
        title = listener.hear()
        listener.seek(5)
        listener.press(button, twice=True)
        assert listener.verdicts == ["seed", "accepted", "skipped", None]
        if button == "Never play":
            assert len(site.api("GET", "never")) == 1
            listener.press("Keep as station")
            page.keyboard.press("Enter")
            expect(page.locator("#source-name")).to_have_text("Organ Band 1")
            expect(page.locator("#toggle")).to_be_focused()
            site.restart()
        listener.press("Undo", twice=True)
        expect_told(page, f"Took back {undone} “{title}”.")
        assert (listener.hear(), listener.second) == (title, pytest.approx(5.5, abs=0.5))
    assert site.api("GET", "never") == []

    listener.touch(page.locator("#others .main").first)
    expect(listener.title).not_to_have_text(title)
    listener.press("Undo")
    expect_told(page, f"Back to “{title}”.")
    assert heard(site)[1] == (liked, "accepted")


def test_never_play_reaches_other_tabs_lists_and_rows(site, device):
    one = Listener(site.open(device))
    one.start_radio("organ1")
    [banned], [other] = found(site, "organ1"), found(site, "dance0")
    two = Listener(site.second_tab(one.page))
    two.play_list({"tracks": [banned, other, banned]})
    row = two.find("organ1")
    expect(row).to_have_attribute("aria-current", "true")
    one.press("Never play")
    expect(two.title).to_have_text(other["title"])
    expect(two.page.locator("#next li")).to_have_count(0)
    expect(row).to_contain_class("banned")
    expect(row).not_to_contain_class("current")
    expect(one.page.locator("#source-name")).to_have_text("Radio")
    two.touch(row.locator(".main"))
    expect_told(two.page, "set to Never play")
    one.press("Undo")
    expect(row).not_to_contain_class("banned")

    # Another device moves the radio on, and this tab is one track behind.
    one.press("Skip")
    behind = one.hear()
    one.page.route("**/api/sessions/*", lambda route: route.abort())  # Or it may catch up.
    one.press("Pause")
    session = one.run("(await import('/static/player/player.js')).player.session")
    site.api("POST", f"radios/{session['id']}/accept", track=session["track"]["id"])
    one.press("Never play")
    assert [found(site, behind)[0]["id"]] == site.api("GET", "never")
    expect(one.title).not_to_have_text(behind)


def test_only_what_sounded_is_judged(site):
    listener = Listener(site.open())
    page = listener.page
    listener.start_radio("organ3")
    listener.hear_out()
    sought = listener.hear()
    listener.seek(11)
    eventually(lambda: listener.second > 11)
    page.reload()
    listener.hear()
    page.locator("#seek").press("End")
    expect(listener.title).not_to_have_text(sought)
    assert listener.verdicts == ["seed", None, None]

    listener.hear()
    page.evaluate(f"""() => {SOUNDING}.ontimeupdate = ({{ target }}) => {{
        target.playbackRate = target.currentTime > 4 ? 0.1 : 3;
    }}""")
    eventually(lambda: listener.second > 4)
    page.reload()
    listener.hear_out()
    assert listener.verdicts == ["seed", None, "accepted", None]

    listener.press("Pause")
    page.evaluate("() => { HTMLMediaElement.prototype.play = async () => {}; }")
    listener.press("Skip")
    silent = listener.title.inner_text()
    listener.press("Skip")
    assert silent not in [*dict(heard(site)), listener.title.inner_text()]


@pytest.mark.parametrize("tab", ["stays", "is closed"])
def test_a_like_counts_and_the_music_resumes_when_the_server_is_back(site, tab):
    listener = Listener(site.open(PHONE))
    page = listener.page
    listener.start_radio("plucked1")
    listener.hear_out()
    liked = listener.hear()
    eventually(lambda: page.evaluate(f"{SOUNDING}.buffered.end(0) > 11.9"))
    site.stop()
    listener.hurry()
    expect(page.locator("#stopped")).to_contain_text("goes on when it is back")
    if tab == "is closed":
        page.close()
    site.start()
    if tab == "is closed":
        listener = Listener(site.second_tab(page))
        expect(listener.title).not_to_be_empty()
        listener.press("Play")
    expect(listener.title).not_to_have_text(liked)
    listener.hear()
    expect(listener.page.locator("#stopped")).to_be_hidden()
    assert heard(site)[1:] == [(liked, "accepted")]


def test_a_track_that_the_server_broke_off_goes_on_from_there(odd_site):
    listener = Listener(odd_site.open())
    listener.start_radio("Lossless")
    listener.seek(60)
    eventually(lambda: listener.second > 60.01)
    listener.page.reload()
    assert (listener.hear(), listener.second > 60) == ("Lossless", True)
    odd_site.stop()
    # The browser itself would give up only after half a minute of trying.
    listener.page.evaluate(f"{SOUNDING}.dispatchEvent(new Event('error'))")
    expect(listener.page.locator("#stopped")).to_contain_text("goes on when it is back")
    odd_site.start()
    expect(listener.page.locator("#stopped")).to_be_hidden()
    assert (listener.hear(), listener.second > 60) == ("Lossless", True)


def test_a_list_follows_its_edits_and_outlasts_the_port(site, device):
    with segue.Library(site.folder) as library:
        tracks = library.tracks_by_id([1, 5, 9, 2])
        a, b, c, d = (track.title for track in tracks)
        playlist = library.save_playlist("Evening", tracks).details.id
        listener = Listener(site.open(device))
        listener.play_list({"playlist": playlist})
        editor = Listener(site.second_tab(listener.page))
        edited = f"(await import('/static/changes.js')).announce('playlist', {playlist})"
        library.move_in_playlist("Evening", 4, 2)
        library.remove_from_playlist("Evening", [3])
        editor.run(edited)
        expect(listener.page.locator("#next b")).to_have_text([d, c])
        assert listener.hear() == a
        library.remove_from_playlist("Evening", [1])
        editor.run(edited)
    expect(listener.title).to_have_text(d)
    listener.page.context.close()
    site.restart(port=0)

    listener = Listener(site.open(device))
    expect(listener.page.locator("#source")).to_contain_text(re.compile(r"Evening\s*1 of 2"))
    listener.press("Play")
    assert [listener.hear_out(), listener.hear()] == [d, c]
    listener.hurry()
    expect(listener.page.locator("#stopped")).to_have_text("The list ends here.")
    listener.page.reload()
    expect(listener.page.locator("#stopped")).to_have_text("The list ends here.")
    listener.press("Play")
    assert listener.hear() == d
    assert b not in dict(heard(site))


def test_more_like_this_leaves_a_list_for_a_radio_and_says_how_to_return(site):
    listener = Listener(site.open())
    page = listener.page
    listener.play_list({"tracks": found(site, "organ"), "name": "Organ"}, 1)
    listener.press("More like this")
    expect_told(page, "To go back to the list, see Home")
    assert listener.verdicts == ["seed"]
    press(page.get_by_role("button", name="Carry on with Organ"))
    expect(page.locator("#source-place")).to_have_text("2 of 4")


def test_what_cannot_play_says_so_and_a_stopped_player_keeps_saying_why(odd_site, device):
    listener = Listener(odd_site.open(device))
    page = listener.page
    listener.start_radio("Lossless")
    listener.touch(listener.find("Doomed0").locator(".main"))
    expect_told(page, "Cannot play Doomed0: its file is missing.")
    assert listener.hear() == "Lossless"

    doomed, [sound] = found(odd_site, "doomed"), found(odd_site, "organ0")
    listener.play_list({"tracks": [doomed[0], sound, *doomed]})
    expect(listener.title).to_have_text(sound["title"])
    listener.hurry()
    expect(page.locator("#stopped")).to_contain_text("Is the drive connected?")
    page.evaluate("document.getElementById('toast').replaceChildren()")
    listener.settle()
    expect(page.locator("#stopped")).to_be_in_viewport()
    assert heard(odd_site) == [(sound["title"], "accepted")]


def test_tracks_that_break_at_once_do_not_run_through_the_library(site):
    """So they do in Firefox, on a machine with no sound device."""
    listener = Listener(site.open())
    listener.start_radio("organ1")
    listener.page.evaluate("""addEventListener("timeupdate", ({ target }) => {
        if (!target.paused && target.currentTime) target.dispatchEvent(new Event("error"));
    }, true)""")
    expect(listener.page.locator("#stopped")).to_contain_text("Is a speaker connected?")
    assert (heard(site), listener.is_sounding) == ([], False)


def test_an_album_plays_at_its_own_level_and_a_phone_shows_whole_titles(odd_site):
    listener = Listener(odd_site.open(PHONE))
    page = listener.page
    volume = f"{SOUNDING}.volume / {DECK}.volume ** 2"
    listener.start_radio("Raindrop")
    eventually(lambda: listener.run(volume) == pytest.approx(10 ** (-6 / 20)))
    listener.play_list({"tracks": found(odd_site, "chopin"), "name": "Preludes"})
    eventually(lambda: listener.run(volume) == pytest.approx(0.1))

    listener.start_radio("Finale")
    listener.open_player()
    skip = page.locator("#skip").bounding_box()
    listener.start_radio("Raindrop")
    listener.open_player()
    assert page.locator("#skip").bounding_box() == skip
    fits = "(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1"
    assert (listener.title.inner_text(), listener.title.evaluate(fits)) == (LONG, True)
    expect(page.locator("#skip")).to_be_in_viewport(ratio=1)
    for name, address in [("Chopin", "#artist/Chopin"), ("Preludes", "#album/")]:
        listener.open_player()
        listener.touch(page.locator("#now").get_by_role("link", name=name))
        expect(page).to_have_url(re.compile(address))

    listener.start_radio("onerror")
    listener.press("Keep as station")
    page.keyboard.press("Enter")
    expect(page.locator("#source-name")).to_have_text(MARKUP)
    listener.touch(page.get_by_role("link", name="Stations"))
    expect(page.locator("#stations b")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_the_keyboard(site):
    listener = Listener(site.open())
    page = listener.page
    row = listener.find("organ2")
    page.keyboard.press("ArrowDown")
    expect(row.locator(".main")).to_be_focused()
    page.keyboard.press("Enter")
    listener.hear()
    page.keyboard.press("n")
    expect(listener.title).not_to_have_text("Étude organ2")
    title = listener.hear()
    page.keyboard.press("Space")
    assert (listener.verdicts, listener.is_sounding) == (["seed", None], False)
    page.keyboard.press("?")
    expect(page.locator("#map-key-list")).to_contain_text("Zoom")
    page.reload()
    expect(listener.title).to_have_text(title)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#toggle")).to_be_focused()


def test_a_radio_from_filters_alone(site):
    listener = Listener(site.open())
    start = "(await import('/static/player/player.js')).player.startRadio"
    listener.run(f"{start}({{ filters: {{ genre: ['organ'] }} }})")
    expect(listener.page.locator("#source-name")).to_have_text("Radio: genre organ")
    titles = {listener.hear()}
    for _ in range(3):
        listener.press("Skip")
        titles.add(listener.hear())
    assert titles == {f"Étude organ{number}" for number in range(4)}
    listener.press("Skip")
    expect(listener.page.locator("#stopped")).not_to_be_empty()


def test_a_verdict_is_changed_in_the_history(site, device):
    listener = Listener(site.open(device))
    page = listener.page
    listener.start_radio("organ1")
    listener.hear_out()
    skipped = listener.hear()
    listener.touch(page.get_by_role("link", name="Library", exact=True))
    expect(page.locator("#plays li")).to_have_count(1)
    listener.press("Skip")
    listener.close_player()
    verdict = page.get_by_label(f"Verdict on {skipped}")
    expect(verdict).to_have_value("skipped")
    verdict.select_option("Liked")
    eventually(lambda: listener.verdicts == ["seed", "accepted", None])
