"""Printing, asking and progress bars. No tag or name can break a line or steer the terminal."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import typer

from segue.errors import InputError
from segue.reports import OnProgress
from segue.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress


def write(data: bytes) -> None:
    """Write to standard output at once, so that a closed pipe is noticed while it can be quiet."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def print_lines(lines: Iterable[object]) -> None:
    text = "".join(f"{one_line(line)}\n" for line in lines)
    write(text.encode(sys.stdout.encoding, "replace"))


def print_json(objects: Iterable[dict[str, Any]]) -> None:
    """Print an array, one object a line. A name's stray bytes appear as Python escapes them."""
    body = ",\n ".join(json.dumps(each, default=str) for each in objects)
    write(f"[{body}]\n".encode())


def print_table(rows: Sequence[Sequence[object]], align: str) -> None:
    print_lines(table(rows, align))


def table(rows: Sequence[Sequence[object]], align: str) -> list[str]:
    """Return lines. `align` has "<" or ">" for each column but the last, which is never padded."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(align, widths, strict=False)]
    return ["  ".join(map(format, row, [*formats, ""])).rstrip() for row in cells]


def tell(message: object) -> None:
    """Print a message on standard error, where it stays out of any pipe."""
    print(one_line(message), file=sys.stderr)


def confirm_loss(question: str, what: str) -> None:
    """Ask before something is lost, and abort on a no. With no terminal to ask at, refuse."""
    if not sys.stdin.isatty():
        raise InputError(f"Nothing was removed. To let {what} go, add --yes.")
    typer.confirm(question, abort=True, err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress]:
    """Yield a function to call with (done, total). With no work, nothing is drawn or imported."""
    bar = None
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(_new_bar())
                bar.add_task(label)
            if not done:  # Another round begins, at a pace of its own.
                bar.reset(bar.task_ids[0])
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance


def _new_bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
        console=Console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
    )
