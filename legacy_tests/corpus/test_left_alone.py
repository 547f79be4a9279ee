"""Things that only look like what the rules rewrite."""

import ast
from collections import Counter

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate

pytestmark = pytest.mark.corpus

ENV_METHODS = {"render", "reset", "seed", "step", "step_async", "step_wait"}
# Besides `venv`, the names that hold a VecEnv in each file of Stable-Baselines3.
VEC_ENV_NAMES = {
    "base_class.py": {"self.env"},
    "base_vec_env.py": {"self"},
    "dummy_vec_env.py": {"super()"},
    "env_checker.py": {"vec_env"},
    "evaluation.py": {"env"},
    "off_policy_algorithm.py": {"env"},
    "on_policy_algorithm.py": {"env"},
}


def nodes_in(folder):
    for file in folder.rglob("*.py"):
        yield from ((file.relative_to(folder), node) for node in ast.walk(ast.parse(file.read_bytes())))


def vec_env_statements(folder):
    """Whole statements, since a rewrite may change the targets and not the call."""
    return Counter(
        (file, ast.unparse(node))
        for file, node in nodes_in(folder)
        if isinstance(node, ast.stmt) and not hasattr(node, "body")
        for method in ast.walk(node)
        if isinstance(method, ast.Attribute) and method.attr in ENV_METHODS
        if ast.unparse(method.value) in {"self.venv", "venv", *VEC_ENV_NAMES.get(file.name, ())}
    )


def dictionary_keys(folder):
    """The strings that are keys of a literal, subscripts or first arguments of get(), and the keywords of dict()."""
    keys = Counter()
    for file, node in nodes_in(folder):
        match node:
            case ast.Dict(written):
                keys.update((file, key.value) for key in written if isinstance(key, ast.Constant))
            case ast.Subscript(_, ast.Constant(str() as key)):
                keys[file, key] += 1
            case ast.Call(ast.Attribute(_, "get" | "pop" | "setdefault"), [ast.Constant(str() as key), *_]):
                keys[file, key] += 1
            case ast.Call(ast.Name("dict"), _, keywords):
                keys.update((file, keyword.arg) for keyword in keywords if keyword.arg)
    return keys


def test_the_originals_hold_what_is_looked_for():
    assert vec_env_statements(store.release("stable-baselines3")).total() >= 25
    assert sum(count for (_, key), count in dictionary_keys(store.release("pfrl")).items() if key == "next_state") >= 20


@pytest.mark.parametrize(
    ("name", "collect", "what"),
    [("stable-baselines3", vec_env_statements, "calls on a VecEnv"), ("pfrl", dictionary_keys, "dictionary keys")],
    ids=["stable-baselines3", "pfrl"],
)
def test_migrated(name, collect, what, tmp_path, figure):
    migration = migrate(name, tmp_path)
    before = collect(migration.original)
    rewritten = before - collect(migration.folder)
    fixes = sum(finding.fixed and finding.rule.startswith("gym-") for finding in migration.findings)
    figure(f"{name}: {rewritten.total()} of {before.total()} {what} rewritten, beside {fixes} gym fixes")
    assert list(rewritten) == []
    assert fixes > 0
