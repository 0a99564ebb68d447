"""From values as people type them into a filter's field, to those that the library knows."""

from collections.abc import Mapping
from typing import Any

from segue.errors import InputError
from segue.selection.criteria import CRITERIA, texts_of
from segue.store import Store


def suggestions(store: Store, filter: str, text: str, limit: int) -> list[str]:
    if not (kind := CRITERIA.get(filter.removeprefix("exclude_"))):
        raise InputError(f'There is no filter "{filter}".')
    return kind.suggestions(store, text.strip(), limit)


def completed(store: Store, filters: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(filters)
    for filter, values in filters.items():
        name = filter.removeprefix("exclude_")
        if name in CRITERIA and not isinstance(values, bool):
            result[filter] = [
                *dict.fromkeys(CRITERIA[name].completed(store, texts_of(name, values)))
            ]
    return result
