"""What collectors do with a policy: they hash its modules, and no longer copy it."""

import pytest

HASH, COPY = "torchrl-policy-hash", "torchrl-policy-copy"
IMPORTS = "from dataclasses import dataclass\nfrom torch import nn\nfrom torchrl.collectors import SyncDataCollector\n"
FIELDS = "class Search(nn.Module):\n    depth: int  # plies"


@pytest.mark.parametrize("end", ["", "\n", "\nprint(1)\n"])
@pytest.mark.parametrize(
    "cls",
    [
        f"@dataclass\n{FIELDS}",
        f"@dataclass(repr=False)\n{FIELDS}",
        f"{FIELDS}\n    def __eq__(self, other):\n        return True",
    ],
)
def test_an_unhashable_module_gets_a_hash(project, cls, end):
    project.rewrites(f"{IMPORTS}{cls}{end}", f"{IMPORTS}{cls}\n\n    __hash__ = object.__hash__{end}", select=[HASH])


def test_a_class_on_one_line_is_reported(project):
    code = f"{IMPORTS}@dataclass\nclass Search(nn.Module): depth: int\n"
    assert [kind for _, _, kind in project.rewrites(code, code, select=[HASH]).left] == ["manual"]


@pytest.mark.parametrize(
    "code",
    [
        IMPORTS + FIELDS,
        f"{IMPORTS}@dataclass(eq=False)\n{FIELDS}",
        f"{IMPORTS}@dataclass(unsafe_hash=True)\n{FIELDS}",
        f"{IMPORTS}@dataclass\n{FIELDS.replace('nn.Module', 'Base')}",
        f"{IMPORTS.replace('collectors', 'data')}@dataclass\n{FIELDS}",
    ],
)
def test_other_classes_are_left(project, code):
    project.leaves(f"{code}\n", select=[HASH])


def collecting(statement, keywords):
    methods = f"    def forward(self, x):\n        self.note(x)\n    def note(self, x):\n        {statement}\n"
    return f"{IMPORTS}class Search(nn.Module):\n{methods}SyncDataCollector(env, Search(), {keywords})\n"


@pytest.mark.parametrize("statement", ["self.visits += 1", "self.tree[x] = 1", "self.seen.append(x)"])
def test_a_copied_policy_with_a_state_is_reported(project, statement):
    code = collecting(statement, "device=device")
    assert project.rewrites(code, code, select=[COPY], source="torchrl==0.3.0").left == [(9, COPY, "manual")]


@pytest.mark.parametrize(
    ("statement", "keywords", "source"),
    [
        ("x.visits += self.step", "device=device", "0.5"),
        ("self.visits += 1", "device=None", "0.5"),
        ("self.visits += 1", "device=device", "0.2.1"),
        ("self.visits += 1", "device=device", "0.6"),
    ],
)
def test_a_policy_that_was_not_copied_or_has_no_state_is_left(project, statement, keywords, source):
    project.leaves(collecting(statement, keywords), select=[COPY], source=f"torchrl=={source}")
