"""A table as people and spreadsheets save it."""

import csv
import io
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from segue.text import words

_LINES_BEFORE_HEADER = 100

Row = dict[str, str]


class TableError(Exception):
    """What is unclear, to follow the file's name."""


def rows(
    text: str, columns: Mapping[str, Collection[str]], is_header: Callable[[set[str]], bool]
) -> Iterator[tuple[int, Row]] | None:
    """Return the rows under the header with their lines, or None if there is no header.

    It is found by trying each separator on the first lines. `columns` has each one's headings.
    """
    lines = io.StringIO(text, newline="").readlines()
    for separator in ",;\t|":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # With the wrong separator, quotes can swallow the file.
            for cells in islice(reader, _LINES_BEFORE_HEADER):
                if is_header(set(header := [column(cell, columns) for cell in cells])):
                    return _under(header, reader, lines, columns)
    return None


def column(heading: str, columns: Mapping[str, Collection[str]]) -> str:
    name = "".join(words(heading))
    return next((own for own, others in columns.items() if name in others), name)


def _under(
    header: list[str], reader: Any, lines: list[str], columns: Mapping[str, Collection[str]]
) -> Iterator[tuple[int, Row]]:
    if twice := next((name for name in columns if header.count(name) > 1), None):
        raise TableError(f'it has more than one "{twice}" column')
    start = reader.line_num
    try:
        for cells in reader:
            if reader.line_num > start + 1:  # A stray quote would swallow the rows after it.
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            start = reader.line_num
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise TableError(
                    f"line {reader.line_num} has more cells than the header; quote them"
                )
            # Joined files repeat their header.
            if [column(cell, columns) for cell in cells[:2]] != header[:2]:
                yield reader.line_num, dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        raise TableError(f"line {start + 1} has a quote that is not closed") from error
