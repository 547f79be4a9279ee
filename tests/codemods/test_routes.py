"""Old forms crossed with the routes that a value can take: every plain cell is fixed, and no other cell is silent.

Each library has a table in `forms/`. A form has these fields, and those at the top of its file are its defaults:

- `rule`: the rule that must speak, on a line of `value` or `use`.
- `source`: the values of `--from`.
- `imports`: lines at the top of each module that has `value` or `use`.
- `value`: an expression that makes the affected value.
- `use`: statements with the old form, in which `$it` stands for that value.
- `ordinary`: true for arithmetic, indexing or an attribute read, which may be merely unchecked.
- `reported`: true where the rule has no fix, so that a plain cell is a finding.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from string import Template, ascii_lowercase

import pytest

from rl_migrate.codemods import migrate
from tests.codemods.routes import OPAQUE, PAST_A_BOUND, PLAIN

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SEED = 14
CHAINS = 3
ROUTES = PLAIN | OPAQUE | PAST_A_BOUND
TABLES = {each.stem: tomllib.loads(each.read_text()) for each in sorted(Path(__file__).parent.glob("forms/*.toml"))}
FORMS = {f"{name}-{key}": table | form for name, table in TABLES.items() for key, form in table["forms"].items()}


def program(form, routes, is_made_elsewhere, draw):
    """The files, and the places of the lines that have `value` and `use`. Names are random, so that none is a hint."""

    def fresh():
        return "v" + "".join(draw.choices(ascii_lowercase, k=7))

    name, mark = fresh(), "  # site"
    made = "\n".join([form["imports"], *(each + mark for each in f"{name} = {form['value']}".splitlines())])
    files = {"maker.py": made} if is_made_elsewhere else {}
    lines = [form["imports"], f"from maker import {name}"] if is_made_elsewhere else [made]
    for route in (ROUTES[each] for each in routes):
        names = defaultdict(fresh, a=name)
        code, *modules = (Template(each).substitute(names) for each in ([route] if isinstance(route, str) else route))
        files |= {f"{names['lib']}{number or ''}.py": each for number, each in enumerate(modules)}
        lines.append(code)
        name = names["b"]
    lines += [each + mark for each in Template(form["use"]).substitute(it=name).splitlines()]
    files["main.py"] = "\n".join(lines)
    numbered = ((file, each) for file, text in files.items() for each in enumerate(text.splitlines(), 1))
    return files, {(file, number) for file, (number, line) in numbered if line.endswith(mark)}


def verdict(root, form, routes, is_made_elsewhere, draw):
    files, sites = program(form, routes, is_made_elsewhere, draw)
    root.mkdir()
    for name, text in {**files, "setup.cfg": ""}.items():
        (root / name).write_text(f"{text}\n")
    report = migrate(root, write=False, source=form["source"], select=form["rule"])
    assert report.failures == ()

    def here(found):
        return [each for each in found if each.rule == form["rule"] and (Path(each.path).name, each.line) in sites]

    if findings := here(report.findings):
        return "fixed" if all(each.fixed for each in findings) else "reported"
    return "unchecked" if here(report.unchecked) else "silent"


def crossed(root, name, routes):
    """Each route alone, and a few with a plain route before and after, from a value that another module makes."""
    draw = random.Random(f"{SEED} {name}")
    chains = [(draw.choice([*PLAIN]), each, draw.choice([*PLAIN])) for each in draw.sample([*routes], CHAINS)]
    return {
        "+".join(each): verdict(root / str(number), FORMS[name], each, len(each) > 1, draw)
        for number, each in enumerate([*zip(routes), *chains])
    }


@pytest.mark.parametrize("name", FORMS)
def test_every_plain_cell_is_fixed(tmp_path, name):
    expected = "reported" if FORMS[name].get("reported") else "fixed"
    assert {route: each for route, each in crossed(tmp_path, name, PLAIN).items() if each != expected} == {}


@pytest.mark.parametrize("routes", [OPAQUE, PAST_A_BOUND], ids=["opaque", "past-a-bound"])
@pytest.mark.parametrize("name", FORMS)
def test_no_other_cell_is_silent(tmp_path, name, routes):
    allowed = ("fixed", "reported", "unchecked") if FORMS[name].get("ordinary") else ("fixed", "reported")
    assert {route: each for route, each in crossed(tmp_path, name, routes).items() if each not in allowed} == {}
