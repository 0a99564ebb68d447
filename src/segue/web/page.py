"""The page, put together from its parts, so that each view's markup lies beside its script."""

import re
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def page(name: str = "index.html") -> str:
    """A comment that holds only the name of a file stands for that file."""
    markup = (STATIC / name).read_text("utf-8")
    return re.sub(r"<!-- (\S+\.html) -->", lambda comment: page(comment[1]), markup)
