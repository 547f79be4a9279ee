"""Releases that work today are left working, and nearly alone."""

import functools
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

SCRIPTS = Path(__file__).with_name("scripts")
MOST_FINDINGS_IN_10_000_LINES = 0.5


class Fault(NamedTuple):
    release: str
    fixes: list[tuple[str, int, str]]
    """Each is a path, a line and a rule."""
    what: str
    proof: str
    """Prints True with the unchanged release on the current stack."""
    overlays: tuple[str, ...] = ()


FAULTS = [
    Fault(
        "d3rlpy",
        [
            ("d3rlpy/algos/qlearning/base.py", 232, "torch-names"),
            ("d3rlpy/algos/transformer/base.py", 320, "torch-names"),
        ],
        "save_policy calls torch.jit.trace, which is gone in torch 2.16, a release that its requirements allow",
        # The stack's torch is older, and only announces the removal.
        "import torch, warnings\n"
        "warnings.simplefilter('error', DeprecationWarning)\n"
        "try:\n    torch.jit.trace(torch.neg, torch.ones(1))\n"
        "except (AttributeError, DeprecationWarning) as error:\n    print('trace' in str(error))",
    ),
    Fault(
        "minigrid",
        [("minigrid/benchmark.py", 74, "gym-attribute")],
        "the benchmark reads tile_size through the wrappers that make adds",
        "import gymnasium, minigrid\n"
        "env = gymnasium.make('MiniGrid-Empty-5x5-v0', tile_size=8)\n"
        "print(not hasattr(env, 'tile_size') and env.unwrapped.tile_size == 8)",
        ("pygame",),
    ),
    Fault(
        "torchrl",
        [("torchrl/envs/libs/utils.py", 110, "numpy-names")],
        "GymPixelObservationWrapper raises on frames of floats, since np.float is gone",
        "import gymnasium, numpy\n"
        "from torchrl.envs.libs.utils import GymPixelObservationWrapper\n"
        "env = gymnasium.make('CartPole-v1').unwrapped\n"
        "env.render = lambda **_: numpy.zeros((2, 2, 3))\n"
        "try:\n    GymPixelObservationWrapper(env)\n"
        "except AttributeError as error:\n    print(\"no attribute 'float'\" in str(error))",
    ),
    Fault(
        "torchrl",
        [
            ("sota-implementations/expert-iteration/ei_utils.py", 305, "torchrl-default"),
            ("sota-implementations/expert-iteration/requirements_gsm8k.txt", 10, "pins"),
            ("sota-implementations/expert-iteration/requirements_ifeval.txt", 10, "pins"),
        ],
        "an example for tensordict 0.9 detaches weights with to_module, which now leaves them parameters; the keyword "
        "that mends it needs a later pin",
        "import tensordict, torch\n"
        "model = torch.nn.Linear(1, 1)\n"
        "tensordict.TensorDict.from_module(model).data.to_module(model)\n"
        "print(model.weight.requires_grad)",
    ),
]


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """It fails if a rule crashes, or if a second run would change something."""
    return functools.cache(lambda name: migrate(store.CURRENT[name], tmp_path_factory.mktemp("current")))


@pytest.mark.parametrize("name", store.CURRENT)
def test_each_default_fix_outside_typing_is_listed(name, migrated):
    fixes = [each for each in migrated(name).findings if each.fixed and not each.rule.startswith("typing")]
    listed = [fix for fault in FAULTS if fault.release == name for fix in fault.fixes]
    assert sorted((each.path, each.line, each.rule) for each in fixes) == sorted(listed)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.fixes[0][0])
def test_a_listed_fault_is_real(fault, tmp_path):
    path = [store.release(store.CURRENT[fault.release]), *map(store.overlay, fault.overlays)]
    assert run_python("-c", fault.proof, cwd=tmp_path, path=path).splitlines()[-1] == "True", fault.what


def test_few_findings_are_left(migrated, figure):
    migrations = [migrated(name) for name in store.CURRENT]
    lines = sum(file.read_bytes().count(b"\n") for each in migrations for file in each.original.rglob("*.py"))
    left = [f"{one.path}:{one.line} {one.rule}" for each in migrations for one in each.findings if not one.fixed]
    rate = len(left) / lines * 10_000
    figure(f"current releases: {len(left)} unsafe or manual findings in {lines:,} lines, {rate:.2f} in 10,000")
    assert rate <= MOST_FINDINGS_IN_10_000_LINES, left


@pytest.mark.parametrize(("name", "script"), [("torchrl", "torchrl_training"), ("stable-baselines3", "sb3_training")])
def test_the_rewritten_release_trains_with_the_same_numbers(name, script, migrated, tmp_path):
    migration, runs = migrated(name), []
    for folder in (migration.original, migration.folder):
        run = json.loads(run_python(SCRIPTS / f"{script}.py", cwd=tmp_path, path=[folder]).splitlines()[-1])
        assert Path(run.pop("file")).is_relative_to(folder)
        runs.append(run)
    original, rewritten = runs
    assert original["after"] != original["before"]
    assert len(original["log"]) >= 5
    assert rewritten == original
