"""The rule for seconds heard. tests/heard.py has the cases that each player must pass."""

from hypothesis import given
from hypothesis import strategies as st

from segue.radio.verdicts import merged, seconds_heard, with_report
from segue.store.sessions import Progress

some_stretches = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), max_size=8)


@given(some_stretches)
def test_each_second_counts_once_and_a_backward_stretch_is_none(stretches):
    seconds = {second for stretch in stretches for second in range(*stretch)}
    assert seconds_heard(stretches) == len(seconds)
    edges = [edge for stretch in merged(stretches) for edge in stretch]
    assert edges == sorted(set(edges))


@given(some_stretches, some_stretches)
def test_reports_add_up_in_any_order_and_however_often(one, other):
    progress = Progress()
    for stretches in (one, other, one):
        progress = with_report(progress, 1, stretches=stretches)
    assert progress[1:] == (seconds_heard(one + other), merged(other + one))


def test_the_position_of_a_player_that_is_behind_is_not_believed():
    known = with_report(Progress(), 50, stretches=[(0, 50)])
    assert with_report(known, 10, stretches=[(0, 10)]) == known
    assert with_report(known, 10, heard=10) == known
    assert with_report(known, 10, stretches=[(0, 50), (0, 10)]).seconds == 10


def test_a_bare_number_counts_and_is_carried_on():
    known = with_report(Progress(), 100, heard=70)
    assert known[:2] == (100, 70)
    assert with_report(known, 120, stretches=[(90, 120)]).heard == 90
