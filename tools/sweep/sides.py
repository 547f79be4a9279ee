"""Runs programs on the old release, and on the newest both rewritten and under the shims."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rl_migrate.codemods import migrate_source
from rl_migrate.codemods.report import Finding, Unchecked
from rl_migrate.compat.catalogue import module_of
from tools.sweep.programs import Program
from tools.sweep.stack import Stack, digest, save
from tools.sweep.suites import TORCHRL

Record = dict[str, Any]
"""For each case of a program, its `steps` and `warnings`."""


@dataclass(frozen=True)
class Rewritten:
    text: str
    findings: tuple[Finding, ...]
    """Those that tell the user of a difference."""
    unchecked: tuple[Unchecked, ...] = ()


def rewrite(program: Program, old: Stack, new: Stack, ignore: Sequence[str] = ()) -> Rewritten:
    source, target = ([f"{name}=={release}" for name, release in each.releases.items()] for each in (old, new))
    text, report = migrate_source(program.text, source=source, target=target, ignore=ignore)
    if report.failures:
        raise SystemExit(f"{program.title}: {report.failures[0]}")
    return Rewritten(text, tuple(each for each in report.findings if not each.fixed or each.differs), report.unchecked)


def record_as_written(stack: Stack, programs: Sequence[Program]) -> list[Record]:
    return _record(stack, [(each.text, None) for each in programs])


def record_rewritten(stack: Stack, programs: Sequence[Program], rewritten: Sequence[Rewritten]) -> list[Record]:
    return _record(stack, [(each.text, new.text) for each, new in zip(programs, rewritten, strict=True)])


def record_shimmed(
    stack: Stack, programs: Sequence[Program], old: Stack, rewritten: Sequence[Rewritten] = ()
) -> list[Record]:
    releases = ", ".join(f"{module_of(name)}={release!r}" for name, release in old.releases.items())
    start = f"from rl_migrate import shims\n\nshims.install({releases})\n"
    if old.suite is TORCHRL:  # The import reads the catalogue once, ahead of the forks.
        start += "from torchrl.envs import TransformedEnv\n"
    texts: list[str | None] = [each.text for each in rewritten] or [None] * len(programs)
    return _record(stack, [(each.text, new) for each, new in zip(programs, texts, strict=True)], start)


def _record(stack: Stack, texts: Sequence[tuple[str, str | None]], start: str = "") -> list[Record]:
    """A record is kept for later runs, unless rl-migrate's own code took part."""
    records: dict[int, Record] = {}
    kept = [stack.cache / f"{digest(text, rewritten or '')}.json" for text, rewritten in texts]
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), {}
        for number, (text, rewritten) in enumerate(texts):
            if not start and kept[number].exists():
                records[number] = json.loads(kept[number].read_text("utf-8"))
                continue
            files[number] = folder / f"program_{number}.py"
            files[number].write_text(text, "utf-8")
            if rewritten:
                files[number].with_suffix(".rewritten").write_text(rewritten, "utf-8")
        if files:
            (folder / "pyproject.toml").touch()
            (folder / "start.py").write_text(start, "utf-8")
            installed = set(map(module_of, stack.releases))
            preloaded = [each for each in stack.suite.preloaded.split() if each.partition(".")[0] in installed]
            job = {"files": list(map(str, files.values())), "preloaded": preloaded, "is_exact": stack.suite.is_exact}
            (folder / "job.json").write_text(json.dumps(job), "utf-8")
            stack.run("recorder", str(folder / "job.json"), folder=folder)
        for number, file in files.items():
            text = found.read_text("utf-8") if (found := file.with_suffix(".json")).exists() else ""
            records[number] = json.loads(text or "{}")
            if (
                text
                and not start
                and "import rl_migrate" not in (new := texts[number][1] or "")
                and "from rl_migrate" not in new
            ):
                save(kept[number], text)
    return [records[number] for number in range(len(texts))]
