"""The links between the pages, and the examples of the README and the API page."""

import doctest
import re
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([\w./-]+\.md|(?=#))#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_readmes_diff_is_real():
    shown = (ROOT / "README.md").read_text("utf-8").partition("```diff\n")[2].partition("```")[0].splitlines()
    change = next(
        each for each in migrate(ROOT / "examples/cartpole", write=False).changes if each.file.suffix == ".py"
    )
    for other_side, text in (("+", change.before), ("-", change.after)):
        assert "\n".join(line[1:] for line in shown if line[0] != other_side) in text.decode()


def test_the_api_page(project):
    result = doctest.testfile(str(ROOT / "docs/python-api.md"), module_relative=False)
    assert result.attempted and not result.failed
