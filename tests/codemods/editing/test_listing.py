import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.codemods.editing.reshaping import parse_listing

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
GAPS = st.sampled_from(["", " ", "\t", "\n    ", "\r\n  ", "  # one, two)\n    ", "\n\n  # own\n  ", " \\\n "])
VALUES = st.sampled_from(["a", "(b)", "g(c, d)", "'é,'", "[\n  1,\n]", "lambda x, y: 0", "*rest"])


@st.composite
def calls(draw):
    items = [draw(VALUES) + draw(GAPS) for _ in range(draw(st.integers(1, 4)))]
    text = "".join(f"{draw(GAPS)}{item}," for item in items)
    return f"f({text + draw(GAPS) if draw(st.booleans()) else text[:-1]})"


def arguments(text):
    call = ast.parse(text, mode="eval").body
    return [ast.unparse(each) for each in (*call.args, *call.keywords)]


def comments(text):
    return re.findall(r"#[^\r\n]*", text)


@quick
@given(calls(), st.integers(0, 3))
def test_removal_keeps_the_other_items_and_every_comment(text, number):
    listing, expected = parse_listing(text), arguments(text)
    assert str(listing) == text
    position = number % len(expected)
    listing.remove(position)
    del expected[position]
    assert (arguments(str(listing)), comments(str(listing))) == (expected, comments(text))


@quick
@given(calls(), st.integers(0, 4))
def test_insertion_keeps_the_other_items_and_every_comment(text, number):
    listing, expected = parse_listing(text), arguments(text)
    position = number % (len(expected) + 1)
    listing.insert(position, "new")
    expected.insert(position, "new")
    assert (arguments(str(listing)), comments(str(listing))) == (expected, comments(text))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f()", "f(k=1)"),
        ("f(a)", "f(a, k=1)"),
        ("f(x for x in y)", "f((x for x in y), k=1)"),
        ("f(\n    a,  # why\n)", "f(\n    a,  # why\n    k=1,\n)"),
        ("f(\r\n\ta\r\n)", "f(\r\n\ta,\r\n\tk=1\r\n)"),
    ],
)
def test_a_new_item_follows_the_layout(before, after):
    listing = parse_listing(before)
    listing.insert(len(listing.items), "k=1", "k")
    assert str(listing) == after


def test_a_call_too_deep_for_libcst_is_left_to_a_person(project):
    code = f"from torchrl.envs import ToTensorImage\nToTensorImage({'+'.join('1' * 150)})\n"
    project.rewrites(code, code, source="torchrl==0.1.1", select="torchrl-positional")
    assert project.left == [(2, "torchrl-positional", "manual")]
