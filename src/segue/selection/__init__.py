"""Which tracks may come next: filters, standing rules, artist separation and copies.

Playlists, paths and the radio all go through one Selector:

    selector = Selector(store, index, Filters.of(genre="jazz"), seeds)
    while track := next(selector.choices(ranking(costs.copy(), selector.excluded)), None):
        selector.note(track)
"""
