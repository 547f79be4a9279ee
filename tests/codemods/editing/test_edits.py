import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.codemods.editing.edits import Edit, EditError, compose
from rl_migrate.codemods.project.document import spliced


def applied(text, edits):
    return spliced(text.encode(), compose(text.encode(), edits)).decode()


def test_an_outer_edit_sees_what_inner_ones_made():
    assert applied("f(a)", [Edit(0, 4, str.upper), Edit(2, 3, "bc")]) == "F(BC)"


def test_insertions_keep_their_order_and_stay_outside_a_slice_that_they_touch():
    edits = [Edit(0, 2, str.upper), Edit(2, 2, "x"), Edit(2, 2, "y"), Edit(0, 0, "w")]
    assert applied("ab", edits) == "wABxy"


def test_the_same_edit_twice_is_made_once():
    assert applied("ab", [Edit(0, 1, "x"), Edit(0, 1, "x")]) == "xb"


@pytest.mark.parametrize("other", [Edit(1, 3, "y"), Edit(0, 2, "y"), Edit(1, 2, "y")])
def test_edits_that_contradict_each_other_are_refused(other):
    with pytest.raises(EditError, match="overlap"):
        applied("abc", [Edit(0, 2, "x"), other])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.text(min_size=1, max_size=4), st.none() | st.text(max_size=4)), max_size=8), st.randoms())
def test_disjoint_edits_in_any_order_leave_the_rest(pieces, random):
    edits, start = [], 0
    for old, new in pieces:
        end = start + len(old.encode())
        edits += [] if new is None else [Edit(start, end, new)]
        start = end
    random.shuffle(edits)
    assert applied("".join(old for old, _ in pieces), edits) == "".join(o if n is None else n for o, n in pieces)
