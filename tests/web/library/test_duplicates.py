import re

import pytest
import soundfile
from playwright.sync_api import expect

from tests.music import write
from tests.web.site import press


@pytest.mark.slow
def test_copies_are_listed_with_the_best_until_one_is_deleted(request, scanned, songs):
    samples, rate = soundfile.read(original := songs / "organ" / "1.flac")
    scanned.add([copy := write(songs / "copy.mp3", samples, rate)])
    site = request.getfixturevalue("own_site")
    page = site.open(at=f"{site.link}#library")
    press(page.get_by_role("button", name="Find duplicates"))
    expect(page.locator("#duplicates b")).to_have_text(re.compile("Étude organ1"))
    size = original.stat().st_size / 1e6
    expect(page.locator("#duplicates .copies li")).to_have_text(
        [
            re.compile(rf"^Bestflac · \d+ kbit/s · {size:.1f} MB · 0:12.*1\.flac$"),
            re.compile(r"^mp3 · 9\d kbit/s · 0\.1 MB · 0:12.*copy\.mp3$"),
        ]
    )
    copy.unlink()
    expect(page.locator("#duplicates-state")).to_have_text("No recording is in the library twice.")
