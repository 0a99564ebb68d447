from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from segue.playlists.saved.merge import merged
from segue.store.playlists import StoredEntry

IDS = st.lists(st.integers(1, 6), max_size=8)


def entries(ids):
    return [StoredEntry(each) for each in ids]


@given(IDS, IDS)
def test_a_list_that_only_the_file_changed_becomes_the_file(before, after):
    assert [entry.track_id for entry in merged(entries(before), before, after)] == after


@given(IDS, IDS)
def test_an_unchanged_file_changes_nothing(own, file):
    assert merged(entries(own), file, file) == entries(own)


@given(st.permutations(range(7)))
def test_as_few_as_possible_count_as_moved(after):
    rising = (c for n in range(8) for c in combinations(after, n) if list(c) == sorted(c))
    result = merged(entries(range(7)), range(7), after)
    assert sum(entry.edit is None for entry in result) == max(map(len, rising))


def test_what_the_file_never_held_stays():
    result = merged(entries([1, 2, 9, 3, 4]), [1, 2, 3, 4], [4, 1, 7, 2])
    assert [entry[:2] for entry in result] == [
        (4, "moved"),
        (1, None),
        (7, "added"),
        (2, None),
        (9, None),
    ]
