"""Seeded properties of whole runs. `RL_MIGRATE_FUZZ=N` makes them a fuzzing run of N random examples each."""

import ast
import codecs
import json
import os
import re
from pathlib import Path

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.version import Version

from rl_migrate.codemods import migrate_source
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_set import PinSet
from rl_migrate.codemods.dependencies.pin_targets import Target
from rl_migrate.codemods.editing.edits import Edit, compose
from rl_migrate.codemods.project.document import spliced
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.compat.pins import formats
from rl_migrate.compat.pins.config_text import parse_toml

FUZZ = int(os.environ.get("RL_MIGRATE_FUZZ", "0"))
seeded = settings(
    max_examples=FUZZ or 20,
    derandomize=not FUZZ,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    print_blob=True,
)

SOURCES = ["gym==0.21", "numpy==1.19", "torch==1.13", "torchrl==0.5"]
HEADER = """\
import gym
import numpy as np
from typing import Dict, List, Optional
from torchrl.data import CompositeSpec
V0 = gym.make("CartPole-v1")
"""
# V0 to V5 are the user's variables, and each `~` is a place inside brackets.
OLD = [
    "V1, V2, V3, V4 = V0.step(~0~)",
    "V1 = V0.reset(~)",
    "V0.seed(~3~)",
    "print(~'é', V0.step(1)[2]~,~V0.reset()~)",
    "V5 = np.array(~[1]~,~copy=False~)",
    "V5 = np.zeros(~3,~dtype=np.float~,~)",
    "V5: Optional[~List[~int~]~] = None",
    "V5: 'Dict[str, int]' = {}; V2 = CompositeSpec(~)",
    "if V3: V1 = V0.reset()",
    "def first(V5=None):\n\treturn V0.step(~V5~)",
    "class World(gym.Env):\n\tdef step(self, V5):\n\t\treturn (~0, 1.0,~V5 > 2, {}~)",
]
# No rule may touch these lines, and each holds `keep`.
BYSTANDERS = [
    "keep = 'List[int]  é\\x41' ;  keep  =  ( 1, )",
    "# keep: V0.step(0)   ñ ",
    'keep = f"{1!r:>{2}}"\t',
    "\fkeep = 1 + \\\n  len('keep')",
    'keep = """\n% keep\n!keep"""',
    "keep = (1\n% len('keep'))",
]
MAGICS = ["%matplotlib inline  # keep", "!echo keep '(", "keep = !ls", "%time keep = \\\n  len('keep')", "keep?"]
GAPS = ["", "", "", " ", "\n    ", "  # é, (\n  ", " \\\n "]
NAMES = ["a", "env", "done", "info", "obs", "terminated", "truncated", "reward", "optimizer", "é", "_x", "seed"]

newlines = st.sampled_from(["\n", "\r\n"])


@st.composite
def statements(draw, others=BYSTANDERS):
    chosen = draw(st.lists(st.sampled_from(OLD) | st.sampled_from(others), min_size=1, max_size=6))
    indent = draw(st.sampled_from(["\t", "  ", "    "]))
    chosen = [each.replace("\n\t\t", f"\n{indent * 2}").replace("\n\t", f"\n{indent}") for each in chosen]
    return [re.sub("~", lambda _: draw(st.sampled_from(GAPS)), each) for each in chosen]


def migrated(text, filename="a.py"):
    """A second run must change nothing, and no edit may fail."""
    after, report = migrate_source(text, filename=filename, source=SOURCES)
    assert report.failures == ()
    assert [each.message for each in report.remaining if "by hand" in each.message or each.rule == "unreadable"] == []
    assert migrate_source(after, filename=filename, source=SOURCES)[0] == after
    return after, report


def kept_lines(text):
    return [line for line in text.split("\n") if "keep" in line]


@seeded
@given(statements(), newlines, st.sampled_from(["", "\ufeff", "# coding: latin-1\n"]), st.booleans())
def test_a_module_compiles_and_keeps_its_other_bytes_however_it_is_saved(project, parts, newline, opening, ends):
    plain = HEADER + "\n".join(parts) + "\n" * ends
    text = (opening + plain).replace("\n", newline)
    after, report = migrated(text)
    data = report.changes[0].after
    compile(data, "a.py", "exec", dont_inherit=True)
    assert [line.rstrip("\r") for line in kept_lines(after)] == kept_lines(plain)
    assert after == (opening + migrate_source(plain, source=SOURCES)[0]).replace("\n", newline)


@seeded
@given(statements(), st.permutations(NAMES))
def test_the_names_of_variables_do_not_change_what_is_rewritten(project, parts, names):
    text = HEADER + "\n".join(parts) + "\n"
    renamed = re.sub(r"\bV(\d)\b", lambda match: names[int(match[1])], text)
    reports = [migrated(each)[1] for each in (text, renamed)]
    one, other = (sorted((each.line, each.rule, each.kind, each.fixed) for each in own.findings) for own in reports)
    assert one == other


@st.composite
def notebooks(draw):
    newline = draw(newlines)
    sources = [HEADER, *("\n".join(each) for each in draw(st.lists(statements(BYSTANDERS + MAGICS), max_size=3)))]
    cells = []
    for source in sources:
        source = source.replace("\n", newline) + draw(st.sampled_from(["", newline]))
        stored = re.findall(r"[^\n]*\n|[^\n]+", source) if draw(st.booleans()) else source
        noise = draw(st.text(max_size=8)) + '"source": ["List[int]"]'
        cells.append({"outputs": [{"source": noise}], "source": stored, "cell_type": "code"})
        cells += [{"cell_type": "markdown", "source": [noise]}] * draw(st.integers(0, 1))
    layout = {"indent": draw(st.sampled_from([None, 1, "\t"])), "ensure_ascii": draw(st.booleans())}
    text = json.dumps({"cells": cells, "nbformat": 4}, sort_keys=draw(st.booleans()), **layout)
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(newlines))


def outside_code(text):
    notebook = Notebook(text.encode())
    text = text.removeprefix("\ufeff")
    bounds = [0, *(end for cell in notebook._cells for end in (cell.stored.start, cell.stored.end)), len(text)]
    return [notebook.mark, *(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))]


def sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text.encode())["cells"] if cell.get("cell_type") == "code"]


@seeded
@given(notebooks())
def test_a_notebook_keeps_its_magics_and_all_but_its_code(project, text):
    after, _ = migrated(text, "a.ipynb")
    assert "gymnasium" in sources(after)[0]
    ast.parse(Notebook(after.encode()).code)
    assert outside_code(after) == outside_code(text)
    assert list(map(kept_lines, sources(after))) == list(map(kept_lines, sources(text)))


@seeded
@given(notebooks(), st.data())
def test_a_damaged_notebook_is_migrated_or_refused(project, text, data):
    start = data.draw(st.integers(0, len(text)))
    damage = data.draw(
        st.sampled_from(["", '"', "\\", "\\n", "\\r", "\\n ", "\\ud800", "\\u0000", "]", ",1", "%", "#"])
    )
    text = text[:start] + damage + text[start + data.draw(st.integers(0, 3)) :]
    after, report = migrate_source(text, filename="a.ipynb", source=SOURCES)
    assert report.failures == ()
    assert after == text or len(sources(after)) == len(sources(text))


TARGETS = {
    "gym": Target("gymnasium", Version("1.4"), Version("1.4")),
    "gymnasium": Target("gymnasium", Version("1.4"), Version("1.4")),
    "numpy": Target("numpy", Version("2.4"), Version("2.2")),
}
OLD_PINS = [
    "gym",
    "Gym[atari]>=0.10",
    "gym >= 0.19, < 0.22",
    "gymnasium<1",
    "NumPy==1.19.5",
    "gym==0.21; os_name=='nt'",
]
OTHER_PINS = ["keep-gym==0.21", "gym-keep[numpy]", "keep>=1,<2", "keep @ file:///gym"]
# Each has the reader, the text before the list, an item, the text after it, and an independent way to read it back.
LISTS = {
    "requirements.txt": (formats.read_requirements, "", "{}", "", lambda text: re.sub("#.*", "", text).split("\n")),
    "pyproject.toml": (
        formats.read_pyproject,
        "[project]\nkeywords = ['gym', 'keep']\ndependencies = [\n",
        '  "{}",',
        "]\n",
        lambda text: parse_toml(text)["project"]["dependencies"],
    ),
    "setup.py": (
        formats.read_setup_script,
        "setup(keywords=['gym', 'keep'],\n install_requires=[\n",
        '\t"{}",',
        "])",
        lambda text: ast.literal_eval(ast.parse(text).body[0].value.keywords[1].value),
    ),
    "setup.cfg": (
        formats.read_setup_cfg,
        "[options]\ninstall_requires =\n",
        "    {}",
        "",
        lambda text: re.sub("#.*", "", text).split("\n")[2:],
    ),
    "environment.yml": (
        formats.read_conda_environment,
        "name: gym  # keep\ndependencies:\n- pip:\n",
        "  - {}",
        "",
        lambda text: yaml.safe_load(text)["dependencies"][0]["pip"],
    ),
}
SAVED = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "latin-1")]


@seeded
@given(
    st.sampled_from(sorted(LISTS)),
    st.lists(st.tuples(st.sampled_from(OLD_PINS + OTHER_PINS), st.sampled_from(["", " ", "  # é gym==1"])), min_size=1),
    newlines,
    st.sampled_from(SAVED),
    st.booleans(),
)
def test_a_dependency_file_keeps_its_other_lines_and_has_no_old_pin_left(name, items, newline, saved, ends):
    (reader, opening, item, closing, read_back), (mark, encoding) = LISTS[name], saved
    text = opening + "".join(f"{item.format(pin)}{rest}\n" for pin, rest in items) + closing
    text = text if ends else text.rstrip("\n")

    def raised(data):
        return DependencyFile(Path(name), data, reader, Version("3.10")).raised(PinSet(TARGETS))[1]

    data = raised(mark + text.replace("\n", newline).encode(encoding))
    assert raised(data) == data
    after = raised(text.encode()).decode()
    assert data == mark + after.replace("\n", newline).encode(encoding)
    assert kept_lines(after) == kept_lines(text)
    required = [Requirement(each.strip()) for each in read_back(after) if each.strip()]
    ours = {each.name.lower() for each in required if "keep" not in each.name}
    assert ours == {"numpy" if "NumPy" in pin else "gymnasium" for pin, _ in items if pin in OLD_PINS}
    assert all(
        each.specifier.contains(TARGETS[each.name.lower()].release) for each in required if "keep" not in each.name
    )


trees = st.recursive(st.text(max_size=3), lambda inner: st.lists(inner, min_size=1, max_size=3), max_leaves=10)


@seeded
@given(trees, st.randoms())
def test_nested_edits_in_any_order_are_made_from_the_inside_out(tree, random):
    code, edits = bytearray(), []

    def add(node, depth):
        if isinstance(node, str):
            code.extend(f"{node}.".encode())
            return f"{node}."
        start = len(code)
        inner = "".join(add(child, depth + 1) for child in node)
        edits.append(Edit(start, len(code), f"<{depth} {{}}>".format, layer=-depth))
        return f"<{depth} {inner}>"

    expected = add(tree, 0)
    random.shuffle(edits)
    assert spliced(bytes(code), compose(bytes(code), edits)).decode() == expected
