"""docs/gym.md shows what the tool does."""

import re
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[4] / "docs/gym.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", GUIDE, re.S)
EXAMPLES = list(zip(BLOCKS[::2], BLOCKS[1::2], strict=True))


@pytest.mark.parametrize(("before", "after"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_are_its_output(project, before, after):
    assert project.rewrites(before, after, source="gym==0.23").left == []


@pytest.mark.stack
def test_they_run_and_their_env_passes_the_checker():
    from gymnasium.utils.env_checker import check_env

    names = {}
    for _, after in EXAMPLES:
        exec(after, names)
    check_env(names["Dice"](), skip_render_check=True)


@pytest.mark.stack
def test_it_lists_every_helper():
    from rl_migrate.compat import legacy_gym

    first_cells = " ".join(re.findall(r"^\| (.*?) \|", GUIDE.partition("## Helpers")[2], re.M))
    assert sorted(re.findall(r"`(\w+)\(", first_cells)) == sorted(legacy_gym.__all__)
