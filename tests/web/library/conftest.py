from contextlib import closing

import pytest

from tests.web.site import Site


@pytest.fixture
def own_site(browser, scanned, tmp_path):
    """Like `site`, for a test that changes the files in `songs`."""
    with closing(Site.copy_of(scanned, browser, tmp_path / "served")) as site:
        yield site
    assert site.problems == []
