from playwright.sync_api import expect

from tests.web.site import press

# A list that is drawn again some time after each change, as the page's own are.
LIST = """async () => {
    const { ask } = await import("/static/messages.js");
    const { make } = await import("/static/dom.js");
    const [names, list] = [["One", "Two", "Three"], make("ul")];
    window.tried = [];
    const rename = (index) => async (name) => {
        tried.push(name);
        await new Promise((resolve) => setTimeout(resolve, 50));
        if (names.includes(name)) throw new Error(`There is already a ${name}.`);
        names[index] = name;
        setTimeout(draw, 50);
    };
    const row = (text, index) => {
        const onclick = () => ask("Rename it", "Rename", { text, act: rename(index) });
        return make("li", {}, make("button", { onclick }, `Edit ${text}`));
    };
    const draw = () => list.replaceChildren(...names.map(row));
    document.querySelector("header").append(list);
    draw();
}"""


def test_an_error_keeps_what_was_typed_and_focus_returns_afterwards(site, device):
    page = site.open(device)
    page.evaluate(LIST)
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Edit Two").dblclick()
    dialog.get_by_role("textbox").fill("One")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_have_text("There is already a One.")
    expect(dialog.get_by_role("textbox")).to_have_value("One")

    dialog.get_by_role("textbox").fill("Deux")
    dialog.get_by_role("button", name="Rename").dblclick()
    expect(page.get_by_role("button", name="Edit Deux")).to_be_focused()
    assert page.evaluate("tried") == ["One", "Deux"]

    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_have_count(0)
    press(dialog.get_by_role("button", name="Cancel"))
    expect(page.get_by_role("button", name="Edit Deux")).to_be_focused()
    assert page.evaluate("tried") == ["One", "Deux"]
