"""The paths into gym and gymnasium that a Hydra configuration names, with their keywords and env ids."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.hydra import HydraConfig, Scalar, Target
from rl_migrate.codemods.rules.base import Proposal
from rl_migrate.codemods.rules.gym._shared.writing import path_message
from rl_migrate.compat.catalogue import gym as rows

_PACKAGES = ("gym.", "gymnasium.")
_PARTS = ("envs", "wrappers", "spaces", "vector", "core", "make")
_UNFOLLOWED = (
    "Check its arguments, and the step, reset, seed and render calls on the env: "
    "they cannot be followed from a configuration."
)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    # In a project that has both, or that hands the env to an adapter, gym may be meant.
    has_adapter = any(each.encode() in config.document.code for each in rows.table("adapters")["names"])
    may_be_meant = has_adapter or "gymnasium" in versions.used
    for path in (*config.references, *config.mentions):
        is_imported = path in config.references
        if path.text.startswith(_PACKAGES) and (is_imported or path.text.split(".")[1] in _PARTS):
            is_sure = is_imported and not (may_be_meant and path.text.startswith("gym."))
            targets = [each for each in config.targets if each.path == path]
            arguments = [each for target in targets for each in _arguments(config, target, versions)]
            for each in (*_path(path, versions, is_sure), *_behaviour(path, versions), *arguments):
                yield each if is_sure or each.kind != "fix" else replace(each, kind="unsafe")


def _path(path: Scalar, versions: Versions, is_sure: bool) -> Iterator[Proposal]:
    change = rows.path_on(path.text, versions.targets["gymnasium"])
    message = path_message(path.text, change)
    if change.new is None:
        yield Proposal(path.start, "manual", message)
    elif change.new != path.text:
        is_unfollowed = path.text.startswith("gym.") and ".spaces." not in change.new
        if not is_sure:
            message += f", if that is meant here. {_UNFOLLOWED * is_unfollowed}".rstrip()
        yield Proposal(path.start, "fix", message, _writing(path, change.new), requires=(f"gymnasium>={change.since}",))
        if is_sure and is_unfollowed:
            yield Proposal(path.end - 1, "manual", f"{change.new} follows gymnasium's API. {_UNFOLLOWED}")


def _behaviour(path: Scalar, versions: Versions) -> Iterator[Proposal]:
    differs = rows.wrapper_difference(path.text, versions.sources, versions.targets["gymnasium"])
    if differs and versions.sources[path.text.partition(".")[0]][-1] < rows.release_of("new_wrappers"):
        yield Proposal(
            path.start + 1, "manual", f"{differs}. To keep it, name a subclass of your own here, and run again."
        )


def _arguments(config: HydraConfig, target: Target, versions: Versions) -> Iterator[Proposal]:
    release, name = versions.targets["gymnasium"], rows.wrapper_name(target.path.text)
    for keyword in target.keywords:
        key, value = keyword.key, keyword.written
        is_read_elsewhere = keyword.is_shared or key.text in config.interpolated
        if (row := rows.keywords_of(name).get(key.text)) and release >= row.dropped:
            message = f"{name} takes no {key.text}= since release {row.dropped}"
            if row.new and not is_read_elsewhere:
                needs = (f"gymnasium>={row.dropped}",)
                yield Proposal(key.start, "fix", f"{message}; it is {row.new}=", _writing(key, row.new), requires=needs)
            else:
                yield Proposal(key.start, "manual", f"{message}. {f'It is {row.new}=.' if row.new else row.advice}")
        elif key.text == "id" and name.startswith("make") and value and (change := rows.id_on(value.text, release)):
            if change.new is None:
                yield Proposal(value.start, "manual", f"{value.text} is retired. {change.note}")
                continue
            doubt = " Other entries read this id too." if is_read_elsewhere else ""
            message = f"{value.text} is retired; {change.new} follows it. {change.note}".rstrip() + doubt
            fix, needs = _writing(value, change.new), (f"gymnasium>={change.since}",)
            yield Proposal(value.start, "unsafe" if doubt else "fix", message, fix, bool(change.note), needs)


def _writing(old: Scalar, new: str) -> Fix:
    return Fix((Edit(old.start, old.end, new),))
