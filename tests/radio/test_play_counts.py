"""The tables that triggers keep equal a recount of the plays, whatever is done to those."""

import random
from collections import Counter, defaultdict

import pytest

from segue.store.plays import StoredPlay

VERDICTS = None, "accepted", "skipped", "seed", "unlike"
TIMES = range(1, 8)


def recounted_tracks(database):
    rewound, rows = dict(database.rows("SELECT id, rewound FROM radios")), defaultdict(list)
    sql = "SELECT radio_id, track_id, time, verdict FROM plays WHERE radio_id ORDER BY time"
    for radio_id, track_id, *play in database.rows(sql):
        rows[radio_id, track_id].append(play)
    for (radio_id, track_id), plays in sorted(rows.items()):
        spent = [at for at, it in plays if at >= rewound[radio_id] or it in ("skipped", "unlike")]
        rated = [(None, None), *(play for play in plays if play[1])][-1]
        yield radio_id, track_id, min(spent, default=None), max(spent, default=None), *rated


def check(store, database):
    assert database.rows("SELECT * FROM radio_tracks") == list(recounted_tracks(database))
    for account in (None, 1):
        rows = {"accepted": 0, "seed": 0, "skipped": 1}
        plays = store.plays.all(account=account)
        expected = Counter((rows[p.verdict], p.track_id) for p in plays if p.verdict in rows)
        totals = store.plays.totals(account)
        assert {place: totals[place] for place in zip(*totals.nonzero(), strict=True)} == expected


@pytest.mark.parametrize("seed", range(2))
def test_they_equal_a_recount_after_every_change(library, store, database, tmp_path, seed):
    database.rows("INSERT INTO accounts (url, name) VALUES ('', 'guest')")
    draw, exported = random.Random(seed), tmp_path / "history.json"

    def track():
        return draw.choice(store.tracks.ids()[:4])  # Few, so that plays meet.

    def radio():
        return store.radios.save(draw.choice(["one", "two"]), {})

    def play():
        time, verdict, judged = draw.choice(TIMES), draw.choice(VERDICTS), draw.choice(TIMES)
        return StoredPlay(track(), time, verdict, judged, None, draw.choice([None, radio()]))

    def export():
        exported.write_text(library.export_history(), "utf-8")

    weights = {
        lambda: store.plays.save([play() for _ in range(6)], draw.choice([None, None, 1])): 20,
        lambda: store.plays.set_verdict(*play()[:4]): 20,
        lambda: store.plays.remove(*play()[:2]): 20,
        lambda: store.radios.rewind(radio(), draw.choice(TIMES)): 15,
        lambda: store.history.hand_over(track(), track()): 10,
        lambda: library.import_history(exported): 5,
        export: 4,
        lambda: store.radios.delete(radio()): 3,
        lambda: library.forget(f"id:{track()}"): 3,
    }
    export()
    for step in draw.choices(list(weights), list(weights.values()), k=300):
        step()
        check(store, database)
