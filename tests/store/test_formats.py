"""A library stored in any format opens whole. Each format-N.sqlite.xz holds the same small one."""

import lzma
from pathlib import Path

import pytest

import segue
from segue.store.formats import MIGRATIONS


def schema(library):
    rows = library.catalog.store.database.rows
    tables = rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    columns = {name: rows("SELECT * FROM pragma_table_info(?)", [name]) for (name,) in tables}
    return columns, set(rows("SELECT type, name FROM sqlite_master"))


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 2))
def test_a_stored_library_opens_whole(tmp_path, empty_library, version):
    stored = Path(__file__).with_name(f"format-{version}.sqlite.xz")
    (tmp_path / "library.sqlite").write_bytes(lzma.decompress(stored.read_bytes()))
    with segue.Library(tmp_path) as library:
        assert schema(library) == schema(empty_library)
        assert [(t.id, t.name, t.start, t.missing) for t in library.tracks(missing=None)] == [
            (1, "Gone", None, True),
            (2, "First", 0, False),
            (3, "Second", 12, False),
            (4, "Organ Band - Étude", None, False),
        ]
        assert [match.track.id for match in library.similar("first")] == [3, 4]
        verdicts = [(step.track.id, step.verdict) for step in library.history("Evening")]
        assert verdicts == [(2, "seed"), (3, "accepted"), (4, "skipped")]
        assert [track.id for track in library.never_tracks()] == [1]
        assert [failure.path.name for failure in library.failures()] == ["empty.mp3"]
        assert library.catalog.store.files.roots() == {Path("/music"): ["Audiobooks"]}
