import ast
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.codemods.editing.reshaping import (
    parse_listing,
    split_plain_brackets,
    split_plain_import,
    split_with_libcst,
)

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
    assert project.rewrites(code, code, source="torchrl==0.1.1").left == [(2, "torchrl-positional", "manual")]


@pytest.mark.parametrize("seed", range(40))
def test_a_plain_import_is_split_as_libcst_splits_it(seed):
    choice = random.Random(seed).choice
    opening = choice(["import ", "from a.b import ", "from . import (", "from a import (\n    ", "from a import ( "])
    gaps = [", ", ",", ",  ", " , "] + ([",\n    ", ",\r\n\t", "\n, ", ",  # why\n"] if "(" in opening else [", \\\n "])
    names = [choice(["one", "two as é", "three  as x"]) + choice(gaps) for _ in range(choice([0, 1, 2]))]
    text = opening + "".join(names) + "last" + (choice([")", ",)", ",\n)", "\n)"]) if "(" in opening else "")
    assert split_plain_import(text) in (None, split_with_libcst(text))
    assert split_plain_import(text) or any(odd in text for odd in ("#", "\\", " , ", "\n, ", "  as"))


@pytest.mark.parametrize("seed", range(40))
def test_so_is_a_plain_subscript(seed):
    choice = random.Random(seed).choice

    def items(depth):
        forms = ["a", "b.c", "...", "[]", "d | None", *(["[{}]", "e[{}]", "e[{}] | f", "e[{}][g]"] if depth else [])]
        return ", ".join(choice(forms).format(depth and items(depth - 1)) for _ in range(choice([1, 2, 3])))

    text = f"t.Union[{items(2)}]" + choice(["", "", "", "[T]", ".x[T]"])
    assert split_plain_brackets(text) == split_with_libcst(text)


@pytest.mark.parametrize("seed", range(20))
def test_so_is_a_plain_call(seed):
    choice, plain = random.Random(seed).choice, 0
    values = ["a", "'é,)'", "f(b, c)", "(d, e)", "(g)", "(x for x in y)", "[1,\n 2]", "lambda: 0", "(w := 1)", "w := 1"]
    named = ["k=1", "l = (m)", "n=(o, # why\n p)", "*q", "* (r)", "**s"]
    gaps = [", ", ", ", ",", ",\n    ", ",\r\n\t", " , ", ",  # why\n", ", \\\n ", ",\n\n", ",\f"]
    for _ in range(30):
        items = [choice(values) for _ in range(choice([0, 1, 2]))] + [choice(named)] * choice([0, 1])
        inside = "".join(each + choice(gaps) for each in items[:-1]) + "".join(items[-1:])
        closing = choice([")", ")", ",)", ",\n)", "\n)", " )"]) if items else ")"
        text = choice(["f(", "é.g(\n  ", "h(1)(", "(i)(", "(j).k(", "l (", "m[0]( "]) + inside + closing
        assert split_plain_brackets(text) in (None, split_with_libcst(text))
        plain += split_plain_brackets(text) is not None
    assert plain > 0


@pytest.mark.parametrize("text", ["f(x for x in y)", "f((a))", "(f)(a)", "f (a)", "a[(b, c)]", "a[()]", "a[1: ]"])
def test_other_brackets_are_left_to_libcst(text):
    assert split_plain_brackets(text) is None
