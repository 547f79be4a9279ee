"""Envs that pass between the project and a package that still speaks gym."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.crossings import Crossing, api, command, crossings
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.writing import reported
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue.neighbours import gym_packages

_EVENTS = {
    "env": "this hands an env of gymnasium to {}",
    "vector env": "this hands a vector env of gymnasium to {}",
    "space": "this hands a space of gymnasium to {}",
    "result": "this env comes from {}",
    "id": "this env is made by {}",
    "import": "gymnasium may not find the envs of {}",
}
_EXAMPLE = """\
import gym
import ptan

source = ptan.experience.ExperienceSource(gym.make("Acrobot-v1"), agent)
"""


def check(context: Context) -> Iterator[Suspect]:
    envs, seen = survey(context), set()
    for each in (each for each in crossings(envs) if each.module is context.module):
        if each.what == "import" and each.package in rows.table("env_packages"):
            continue  # `gym-import` reports it.
        place = each.package, None if each.what == "import" else context.module.statement(each.node)
        if place not in seen:
            seen.add(place)
            yield reported(each.node, _message(envs, each))


def _message(envs: Survey, crossing: Crossing) -> str:
    package = crossing.package
    event, how = _EVENTS[crossing.what].format(package), command(envs, package)
    if crossing.what == "vector env":
        how = f"{how} as it was before the rewrite, since no vector env is converted"
    if api(envs, package) != "gym":
        advice = f"If it speaks gym, start the program with {how}."
        return f"{event}, whose API is not known. {advice} Once it is installed, rl-migrate reads its source."
    other = gym_packages().get(package) or "a release for gymnasium"
    return f"{event}, which speaks gym. Start the program with {how}, or move to {other}."


RULE = Rule(
    name="gym-package",
    summary="Report where an env passes to or from a package that still speaks gym.",
    description="""\
The finding gives the `rl-migrate run --package` command that converts envs and spaces at that package's edge.
It also covers an import or an id that brings such a package's envs to `make`. An installed package is judged by its
metadata and source, and a well-known one by the catalogue. Any other is reported if the code is being moved from gym.
See [packages that still speak gym](libraries.md#packages-that-still-speak-gym).""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE.replace("import gym", "import gymnasium as gym")),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
