"""Stars, from the scales that players save ratings in. In each of them, 0 means unrated."""

from bisect import bisect_right

from segue.analysis.audio.tags.values import Values

# Windows reads each range as a whole star. These are where the ranges begin.
_RANGES = {255: (1, 32, 96, 160, 224), 99: (1, 13, 38, 63, 87)}
# Exact values mean otherwise: even steps from Picard, and half stars from MusicBee.
_EXACT: dict[int, dict[float, float]] = {
    255: {51: 1, 102: 2, 153: 3, 204: 4, 13: 0.5, 54: 1.5, 118: 2.5, 186: 3.5, 242: 4.5},
    99: {19: 1, 39: 2, 59: 3, 79: 4},
}


def stars(values: Values) -> float | None:
    if share := values.number("rating_of_1", 0.01, 1):
        return round(5 * share, 2)
    for top, ranges in _RANGES.items():
        if rating := values.number(f"rating_of_{top}", 1, top):
            return float(_EXACT[top].get(rating) or bisect_right(ranges, rating))
    if rating := values.number("rating", 0.01, 100):  # A share, stars or a percentage.
        return round(rating * 5 if rating < 1 else rating if rating <= 5 else rating / 20, 2)
    return None
