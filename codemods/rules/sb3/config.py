"""Hyperparameters in the style of the RL Baselines3 Zoo, and Hydra's targets in Stable-Baselines3."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.hydra import HydraConfig, Target
from rl_migrate.codemods.rules.base import Example, Proposal, Rule
from rl_migrate.codemods.rules.sb3._shared.calls import FOR_TODAY, entries_of
from rl_migrate.compat.catalogue import gym, sb3

_HEAD = re.compile(rb":(?:[ \t]+[&*]([\w-]+))?")
_LATER_DOCUMENT = re.compile(rb"^(---|\.\.\.)", re.MULTILINE)
_NO_CALL = "Build the model in Python code, and run rl-migrate on that."


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for path in (each for each in (*config.references, *config.mentions) if sb3.is_own(each.text)):
        if gone := sb3.path_on(path.text, versions.targets[sb3.PACKAGE]):
            fix = Fix((Edit(path.start, path.end, gone.new),)) if gone.new else None
            yield Proposal(path.start, "fix" if fix else "manual", sb3.path_message(path.text, gone), fix)
    sections = [each for each in config.sections if each.names & {"n_timesteps", "policy"}]
    if versions.crosses(sb3.PACKAGE, sb3.first_for_gymnasium()) == "yes":
        yield from _ids(config.document.code, sections, versions)
    for target in (each for each in config.targets if sb3.is_own(each.path.text)):
        yield from _settings(target)
        yield from _target(target, versions)
    for section in sections:
        yield from _settings(section)


def _ids(code: bytes, sections: list[Target], versions: Versions) -> Iterator[Proposal]:
    """The old id keeps its section, since rewritten code may register it again."""
    taken = {each.path.text for each in sections}
    for name in sorted((each.path for each in sections), key=lambda each: each.text, reverse=True):
        change = gym.id_on(name.text, versions.targets["gymnasium"])
        if not change or change.new in taken:
            continue
        head = _HEAD.match(code, name.end)
        is_plain = (
            head and code[name.start - 1 : name.start] in (b"", b"\n") and not _LATER_DOCUMENT.search(code, name.end)
        )
        if not (change.new and head and is_plain):
            successor = f"Give {change.new} the same settings. " if change.new else ""
            yield Proposal(name.start, "manual", f"{name.text} is retired. {successor}{change.note}".rstrip())
            continue
        taken.add(change.new)
        anchor, end = (head[1] or b"").decode() or re.sub(r"\W", "_", name.text), "\r\n" if b"\r\n" in code else "\n"
        edits = [] if head[1] else [Edit(name.end + 1, name.end + 1, f" &{anchor}")]
        edits.append(Edit(len(code), len(code), f"{end}{change.new}: *{anchor}{end}"))
        message = f"{name.text} is retired; {change.new} now has the same settings. {change.note}".rstrip()
        yield Proposal(name.start, "fix", message, Fix(tuple(edits)))


def _settings(target: Target) -> Iterator[Proposal]:
    """The zoo evaluates these strings. The other rules serve the call that gets them, but cannot delete a key."""
    for keyword in target.keywords:
        for row in sb3.rows("keyword"):
            if row.get("inside") == keyword.key.text:
                for name in set(row["names"]) & {*_entries(keyword.value), *keyword.keys}:
                    yield Proposal(
                        keyword.key.start, "manual", f"{row['inside']} takes no {name} any more. {row['advice']}"
                    )


def _entries(text: str | None) -> dict[str, tuple[ast.AST, ast.expr]]:
    try:
        return entries_of(ast.parse((text or "").strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return {}


def _target(target: Target, versions: Versions) -> Iterator[Proposal]:
    """No rule sees the call that Hydra makes."""
    path, read = target.path.text, sb3.READ
    sources, newest = read.releases_in(versions.sources[sb3.PACKAGE]), read.last_of(versions.targets[sb3.PACKAGE])
    had, has = (
        {name for era in read.signatures(path, each) for name in era.names} for each in (read.releases_in(), [newest])
    )
    for key in (each.key for each in target.keywords if has and each.key.text in had - has):
        yield Proposal(
            key.start,
            "manual",
            f"{path} takes no {key.text} any more. {sb3.keyword(key.text).get('advice', '')}".rstrip(),
        )
    names = [name for row in sb3.rows("default", path) for name in row["names"] if name not in target.names]
    olds = [
        f"{name}={sb3.old_default(path, name, newest)}"
        for name in names
        if read.default_in(path, name, sources[-1]) != read.default_in(path, name, newest)
    ]
    if olds:
        yield Proposal(target.path.start + 1, "manual", f"{path} had {', '.join(olds)} by default. Add these keys.")
    row = sb3.change("shared_layers")
    has_list = any("net_arch" in each.keys for each in target.keywords)
    if (
        has_list
        and "OnPolicyAlgorithm" in sb3.lineage(path)
        and versions.crosses(sb3.PACKAGE, Version(row["since"])) == "yes"
    ):
        yield Proposal(target.path.start + 2, "manual", f"{row['message']}. {_NO_CALL}")


RULE = Rule(
    name="sb3-config",
    summary="Migrate hyperparameters in the zoo's style of YAML, and Hydra's targets in Stable-Baselines3.",
    description="""\
In a file whose sections are named after envs and name a `policy`, the successor of a retired id
gets the same settings, unless it has its own.
Paths of wrappers and callbacks that moved are followed, and a key that is gone from
`policy_kwargs` or `replay_buffer_kwargs` is reported. The other rules keep `net_arch` and the defaults where the
program builds the model. For a Hydra `_target_`, which has no such call, these are reported.""",
    example=Example(
        before="Pendulum-v0:\n  n_timesteps: 20000\n  policy: MlpPolicy\n",
        after="Pendulum-v0: &Pendulum_v0\n  n_timesteps: 20000\n  policy: MlpPolicy\n\nPendulum-v1: *Pendulum_v0\n",
        source=("stable-baselines3==1.1",),
        filename="sac.yml",
    ),
    gate=FOR_TODAY,
    check_yaml=check_yaml,
)
