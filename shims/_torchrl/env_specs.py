"""What an env's spec properties gave where they now give a composite, and the seeding of `check_env_specs`."""

from __future__ import annotations

import inspect
from typing import Any

from rl_migrate.compat.catalogue.changes import SPEC_ENTRY, Change, change
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.bypass import Method
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.data import wrap
from rl_migrate.shims._torchrl.envs import place_of
from rl_migrate.shims._torchrl.site import Site, caller, is_compiling, library_object

_RULE = "torchrl-env-spec"
_GROUPS = frozenset({"full_action_spec", "full_observation_spec"})
LEAF, DONE, REWARD = change(_RULE), change(_RULE, "done"), change(_RULE, "reward")
SEEDED, _TWICE = change("torchrl-spec-check"), change("torchrl-spec-check", "twice")


def _had(site: Site, row: Change) -> str:
    """Whether the code's release lies in the row's range."""
    before = site.code.source(row.package).before(row.since or "0")
    crosses = site.crosses(row.package, row.changed)
    return "no" if crosses == "no" or before == "yes" else "maybe" if before == "maybe" else crosses


def restore_leaf_specs(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    for name in LEAF.names["specs"]:
        if name in vars(base):
            patches.set(base, name, _giving_leaf(vars(base)[name], LEAF, None))


def restore_done_spec(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    patches.set(base, "done_spec", _giving_leaf(vars(base)["done_spec"], DONE, "done"))


def _giving_leaf(today: Any, row: Change, key: str | None) -> property:
    composite, message = library_object("torchrl.data.Composite"), row.message.format(spec=today.fget.__name__)

    def getter(self: Any) -> Any:
        spec = today.fget(self)
        # Also where the codemods have been: they do not see every env, and their helper is no old code.
        if not isinstance(spec, composite) or (site := caller()) is None or (had := _had(site, row)) == "no":
            return spec
        keys = [each for each in _leaf_keys(spec) if key in (None, each)]
        if len(keys) != 1:
            return spec
        if had == "maybe":
            site.unsure(row.rule, row.package, message)
            return spec
        site.served(row.rule, message)
        return spec[keys[0]]

    return property(getter, today.fset, today.fdel, today.__doc__)


def _leaf_keys(spec: Any) -> list[Any]:
    return list(spec.keys(True, True))


def restore_default_reward(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    today = vars(base)["reward_keys"]

    def reward_keys(self: Any) -> Any:
        """An env is asked for them as soon as it is built."""
        if (keys := today.fget(self)) or is_compiling():
            return keys
        hook = inspect.unwrap(type(self)._step)
        code = legacy.legacy_module(getattr(hook, "__globals__", {}))
        if code is None or code.source(REWARD.package).crosses(REWARD.changed) != "yes":
            return keys
        notices.give(notices.Notice(*place_of(hook), _RULE, REWARD.message, True))
        self.reward_spec = library_object("torchrl.data.Unbounded")(shape=(*self.batch_size, 1), device=self.device)
        return today.fget(self)

    patches.set(base, "reward_keys", property(reward_keys, today.fset, today.fdel, today.__doc__))


def warn_of_listings(patches: Patches) -> None:
    """Look-ups in an env's `input_spec` and `output_spec` are served, but their keys are today's."""
    message = f"Since torchrl {SPEC_ENTRY.changed}, this spec lists its entries in groups, such as 'full_action_spec'."

    def listing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            entries = vars(self).get("_specs")  # A stacked composite has a list there.
            is_table = isinstance(entries, dict) and not _GROUPS.isdisjoint(entries)
            if is_table and (site := caller()) and site.crosses("torchrl", SPEC_ENTRY.changed) == "yes":
                site.differs(SPEC_ENTRY.rule, message)
            return original(self, *arguments, **keywords)

        return passing_on

    wrap(patches, "torchrl.data.Composite", "keys items values rand zero", listing)


def seed_as_the_check_did(call: Call) -> None:
    had = "no" if call.site.code.rewritten else _had(call.site, SEEDED)
    env, seed = call.given.get("env"), call.given.get("seed", 0)
    if had == "maybe":
        call.site.unsure(SEEDED.rule, SEEDED.package, SEEDED.message)
    if had != "yes":
        return

    def seeding(number: int, rollouts: int) -> None:
        library_object("torch.manual_seed")(number)
        call.given["env"].set_seed(number)
        for _ in range(rollouts):
            call.given["env"].rollout(3)

    call.site.served(SEEDED.rule, SEEDED.message)
    call.set("seed", None)  # Today's check puts torch's generator back afterwards.
    if _had(call.site, _TWICE) == "yes":
        call.afterwards.append(lambda _: seeding(0, 2))
    elif env is not None and seed is not None:
        seeding(seed, 0)
