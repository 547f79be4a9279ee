import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.runner.lines import tree_with_old_lines

BEFORE = b"""\
import gym
obs, reward, done, info = env.step(action)
total = add(
    old=1,
)
print(obs)
"""
AFTER = b"""\
import gymnasium as gym
from helpers import more
obs, reward, terminated, truncated, info = env.step(action)
done = terminated or truncated
total = add(
    new=1,
)
print(obs)
"""


def test_each_statement_has_the_line_that_it_came_from():
    tree, changed = tree_with_old_lines(BEFORE, AFTER, "main.py")
    lines = [each.lineno for each in tree.body]
    assert (lines[0], lines[2:]) == (1, [2, 2, 3, 6])
    assert changed.keys() == {1, 2, 3, 4, 5}


def test_only_the_keys_that_a_rule_wrote_are_new():
    before = b'f(a["done"], b["done"], old=c[k])\nenv.is_done\nx[k]\n'
    after = b'f(a["next", "done"], b["done"], new=c[k])\ntd["done"]\nx["next", k]\n'
    assert tree_with_old_lines(before, after, "main.py")[1] == {1: {("next", "done")}, 2: {"done"}, 3: {"next", ...}}


STATEMENTS = st.lists(
    st.sampled_from(["a = 1", "b = f(\n  a,\n  'é')", "if a:\n  c = [a,\n b]", "", "longer(a, b)"]), max_size=8
)


@settings(derandomize=True, deadline=None)
@given(STATEMENTS, STATEMENTS)
def test_any_rewrite_compiles_with_lines_of_the_old_file(old, new):
    before, after = ("\n".join(each).encode() for each in (old, new))
    tree, _ = tree_with_old_lines(before, after, "main.py")
    compile(tree, "main.py", "exec")
    assert all(1 <= getattr(node, "lineno", 1) <= max(len(before.splitlines()), 1) for node in ast.walk(tree))
