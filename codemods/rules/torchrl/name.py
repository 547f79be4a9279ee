"""Moved and renamed names of TorchRL and tensordict."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of_dotted, renaming
from rl_migrate.codemods.rules.torchrl._shared.path_sites import RENAMING_RULE, path_sites
from rl_migrate.codemods.rules.torchrl.positional import misplaced_in_yaml
from rl_migrate.compat import catalogue


def check(context: Context) -> Iterator[Proposal]:
    return (site for site in context.shared(path_sites) if site.kind != "manual")


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    targets = {target.path: target for target in config.targets}
    for path in (*config.references, *config.mentions):
        change = change_of_dotted(path.text, versions)
        # As in Python, the old name stays while only it shows that the call needs a person.
        if (
            change
            and change.new
            and not (path in targets and (change.caveat or misplaced_in_yaml(targets[path], versions)))
        ):
            doubt = "" if path in config.references else "this value may be imported"
            yield renaming(path.start, change, Fix((Edit(path.start, path.end, change.new),)), doubt)


RULE = Rule(
    name=RENAMING_RULE,
    summary="Follow the names of TorchRL and tensordict that moved or were renamed.",
    description="""\
Rewrites imports and their uses, attribute chains, names from star imports, quoted annotations, the strings given to
`mock.patch`, `getattr` and `import_module`, and Hydra's `_target_` in YAML and Python. Any other string that is exactly
an old path is `unsafe`.

The old name stays as an alias (`Categorical as DiscreteTensorSpec`) where the new one is taken, or where something
else relies on the old: another module, `__all__`, a package's `__init__.py`, a notebook magic, a doctest or `eval`.
An import that is the fallback beside a working one is left alone.

A name is not renamed while one of its uses needs a person and only the old name shows it, as with a call of
`KLRewardTransform`. The next run would take the use for new code and say nothing.

It applies where the target release has the new name.""",
    example=Example(
        before="""\
from torchrl.collectors import SyncDataCollector
from torchrl.data import CompositeSpec, TensorDict


def collect(env, spec: "CompositeSpec") -> TensorDict:
    return next(iter(SyncDataCollector(env, None, frames_per_batch=8, split_trajs=False)))
""",
        after="""\
from tensordict import TensorDict
from torchrl.collectors import Collector
from torchrl.data import Composite


def collect(env, spec: "Composite") -> TensorDict:
    return next(iter(Collector(env, None, frames_per_batch=8, split_trajs=False)))
""",
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
