"""The tables that triggers keep equal a recount of the plays, whatever is done to those."""

import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from segue import Library
from segue.store import Store
from segue.store.database import Database
from segue.store.plays import StoredPlay

TRACKS = st.integers(1, 4)
TIMES = st.integers(1, 5)
VERDICTS = st.sampled_from([None, "accepted", "skipped", "seed", "unlike"])
RADIOS = st.integers(1, 2)
PLAYS = st.builds(StoredPlay, TRACKS, TIMES, VERDICTS, TIMES, st.none(), st.none() | RADIOS)
SAVES = st.tuples(
    st.just("save"), st.lists(PLAYS, min_size=4, max_size=12), st.sampled_from([None, 1])
)
STEPS = st.one_of(
    SAVES,
    st.tuples(st.just("set_verdict"), TRACKS, TIMES, VERDICTS, TIMES),
    st.tuples(st.just("remove"), TRACKS, TIMES),
    st.tuples(st.just("hand_over"), TRACKS, TRACKS),
    st.tuples(st.just("rewind"), RADIOS, st.integers(0, 6)),
    st.tuples(st.just("delete"), RADIOS),
    st.tuples(st.just("forget"), TRACKS),
    st.tuples(st.sampled_from(["export", "import"])),
)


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


@given(SAVES, st.lists(STEPS, min_size=8, max_size=20))
def test_they_equal_a_recount_after_every_change(analysed, first, steps):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(shutil.copytree(analysed / "library", Path(scratch, "library"))) as library,
        closing(Store(library.folder)) as store,
        closing(Database(library.folder / "library.sqlite")) as database,
    ):
        database.rows("INSERT INTO accounts (url, name) VALUES ('', 'guest')")
        store.radios.save("one", {}), store.radios.save("two", {})
        exported = Path(scratch, "history.json")

        def if_known(call):
            return lambda *ids: len(store.tracks.durations(ids)) == len(ids) and call(*ids)

        calls = {
            "save": store.plays.save,
            "set_verdict": store.plays.set_verdict,
            "remove": store.plays.remove,
            "hand_over": if_known(store.history.hand_over),
            "rewind": store.radios.rewind,
            "delete": store.radios.delete,
            "forget": if_known(lambda track_id: library.forget(f"id:{track_id}")),
            "export": lambda: exported.write_text(library.export_history(), "utf-8"),
            "import": lambda: library.import_history(exported),
        }
        for name, *arguments in [first, ["export"], *steps]:
            calls[name](*arguments)
            check(store, database)
