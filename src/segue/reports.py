"""How long work reports to whoever asked for it."""

from collections.abc import Callable

OnProgress = Callable[[int, int], None]
"""It is told how much is done, and of how much."""

Tell = Callable[[str], None]
"""It is given each notice as a sentence."""


def ignore(*_: object) -> None:
    """Take progress or a notice that nobody asked for."""
