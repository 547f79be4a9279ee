"""The shim gives what the real releases gave to probe.py."""

import importlib
import json
import runpy
from functools import cache
from pathlib import Path

import pytest

pytestmark = [pytest.mark.stack, pytest.mark.filterwarnings("ignore")]

HERE = Path(__file__).parent
RECORDED = {file.stem: json.loads(file.read_text()) for file in sorted(HERE.glob("recorded/*.json"))}
# Helpers of gym's insides, and the envs that gymnasium has no successor to.
NOT_SERVED = {
    *("envs.__relocated__", "envs.algorithmic", "envs.atari", "envs.robotics", "reraise"),
    *("deprecation", "utils.reraise", "utils.reraise_impl_py2", "utils.reraise_impl_py3"),
    *("GuessingGame", "HotterColder", "KellyCoinflipEnv", "KellyCoinflipGeneralizedEnv", "NChainEnv", "RouletteEnv"),
}


@cache
def probe():
    return runpy.run_path(str(HERE / "probe.py"))


def as_recorded(value):
    return json.loads(json.dumps(probe()["plain"](value)))


@pytest.mark.parametrize("release", RECORDED)
def test_the_shim_gives_what_the_release_gave(gym_as, release):
    """One installation serves all cases: it takes a second in a process that has loaded TorchRL."""
    cases = dict(probe()["Probe"](gym_as(release)).cases())
    recorded = {case: result for case, result in RECORDED[release].items() if case != "names"}
    assert {case: as_recorded(cases[case]()) for case in recorded} == recorded


@pytest.mark.parametrize("release", RECORDED)
def test_the_modules_and_names_of_the_release_are_there(gym_as, release):
    gym_as(release)
    for path, names in RECORDED[release]["names"].items():
        if path not in NOT_SERVED:
            module = importlib.import_module(f"gym.{path}".rstrip("."))
            assert {name for name in names.split() if not hasattr(module, name)} <= NOT_SERVED, path
