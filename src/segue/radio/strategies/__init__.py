"""Ways to choose the next track. A new strategy is one class and one line in the table below."""

import re
from collections.abc import Callable
from functools import partial

from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError
from segue.radio.strategies.contract import Strategy
from segue.radio.strategies.gaussian import GaussianProcess
from segue.radio.strategies.neighbours import S1, S2, Adaptation, FixedList, Shuffle

__all__ = ["STRATEGIES", "Strategy", "StrategyMaker", "strategy_named"]

StrategyMaker = Callable[[EmbeddingIndex, int], Strategy]
"""Makes a strategy from an index and a random seed."""

_PAPERS_BEST = Adaptation(1, 1, 1, 10)
_VARIABLE = Adaptation(1, 1, 1, 16, shrinking=True)
_CENTRED = Adaptation(1, 1, 1, 10, centred=True)

STRATEGIES: dict[str, StrategyMaker] = {
    "gp": GaussianProcess,
    "s1": S1,
    "s2": S2,
    "s1-adaptive": partial(S1, adaptation=_PAPERS_BEST),
    "s2-adaptive": partial(S2, adaptation=_PAPERS_BEST),
    "s1-variable": partial(S1, adaptation=_VARIABLE),
    "s2-variable": partial(S2, adaptation=_VARIABLE),
    "s1-centred": partial(S1, adaptation=_CENTRED),
    "s2-centred": partial(S2, adaptation=_CENTRED),
    "fixed": FixedList,
    "random": Shuffle,
}

_VECTOR = r"(s[12]):" + r"(\d{1,6}(?:\.\d+)?)," * 3 + r"([1-9]\d{0,5})(,centred)?"


def strategy_named(name: str) -> StrategyMaker:
    """Return what makes the strategy of that name, in any letter case.

    A name such as "s2:1,0,1,5" is S1 or S2 with that adaptation vector ⟨w_p, w_n, w_pn, v⟩.
    It may end in ",centred".
    """
    plain = name.lower().replace(" ", "")
    if plain in STRATEGIES:
        return STRATEGIES[plain]
    if match := re.fullmatch(_VECTOR, plain):
        kind, liked, skipped, apart, interval, centred = match.groups()
        adaptation = Adaptation(
            float(liked), float(skipped), float(apart), int(interval), centred=bool(centred)
        )
        return partial(S1 if kind == "s1" else S2, adaptation=adaptation)
    raise InputError(
        f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)},"
        " or give an adaptation vector, as in s2:1,1,1,5."
    )
