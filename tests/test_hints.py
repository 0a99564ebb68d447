"""The page has no command line, so no message that it may show names a flag or a command."""

import ast
import re
from pathlib import Path

import segue

SOURCE = Path(segue.__file__).parent
COMMAND_LINE = re.compile(r"(?<![\w-])--([a-z]|$)|\bsegue [a-z]")

# No request of the page runs these.
UNREACHED = (
    "cli/",
    "collection/ratings.py",
    "collection/scan/dask_pool.py",
    "mpd/",
    "radio/history_file.py",
    "radio/transfer.py",
    "tables.py",
    "servers/relay/",
    "servers/plugin.py",
    "web/desktop.py",
    "web/server.py",
)
# These are about starting Segue, for which there is no button; or are pip's options.
NO_BUTTON = re.compile(r"--(library|verbose|managed-python|dest|no-deps|no-cache-dir|only-binary)")
STORED = re.compile("; try: segue")  # A failure's reason, of which the page gets the first half.


def outside_hints(node):
    """Yield the strings in some code, except docstrings and those kept for a terminal."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("with_hint", "needs_scan"):
        children = node.args[:1] + node.args[2:]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in children:
            yield from outside_hints(child)


def test_every_flag_and_command_in_a_message_is_kept_for_the_terminal():
    found = [
        f"{name}:{text.lineno}"
        for file in SOURCE.rglob("*.py")
        if not (name := file.relative_to(SOURCE).as_posix()).startswith(UNREACHED)
        for text in outside_hints(ast.parse(file.read_text("utf-8")))
        if COMMAND_LINE.search(NO_BUTTON.sub("", text.value)) and not STORED.search(text.value)
    ]
    assert not found, found


def test_the_page_names_only_the_command_that_starts_it():
    files = [*SOURCE.glob("web/static/**/*.js"), *SOURCE.glob("web/static/**/*.html")]
    text = re.sub(r"BroadcastChannel\(.*", "", "".join(f.read_text("utf-8") for f in files))
    assert set(re.findall(r"\bsegue [a-z]+", text)) == {"segue play"}
