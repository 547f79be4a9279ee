"""Defaults of Stable-Baselines3's algorithms that have changed."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    Call,
    around_callee,
    constructions,
    entries,
    given,
    is_passed_to,
    predates,
    sources,
    target,
)
from rl_migrate.compat.catalogue import sb3


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, "OffPolicyAlgorithm"):
        yield from _left_out(context, call)
        yield from _extractor(context, call)


def _old_defaults(context: Context, call: Call, path: str) -> Iterator[tuple[str, str, bool]]:
    """The name and old value of each that the call may leave out, and whether all of the source's releases had it."""
    eras, read = sb3.READ.signatures(path, sources(context)), sb3.READ
    for name in (name for row in sb3.rows("default", path) for name in row["names"]):
        if keyword_of(call.node, name) or any(name in era.positional[: len(call.arguments)] for era in eras):
            continue
        now = read.default_in(path, name, read.last_of(target(context)))
        olds = [value for each in sources(context) if (value := read.default_in(path, name, each))]
        if any(each != now for each in olds):
            old = sb3.old_default(path, name, read.last_of(target(context)))
            yield name, old.replace("'", quoted(context.module, "", call.node)[0]), now not in olds


def _left_out(context: Context, call: Call) -> Iterator[Suspect]:
    found = {path.rpartition(".")[2]: list(_old_defaults(context, call, path)) for path in call.paths}
    listed = {name: ", ".join(f"{key}={value}" for key, value, _ in each) for name, each in found.items() if each}
    if not listed or is_passed_to(context, call.node.func, "with_defaults"):
        return
    message = "; ".join(f"{name} had {text} by default" for name, text in listed.items())
    if call.is_sure and len(found) == 1 and not has_stars(call.node):
        added = [f"{key}={value}" for each in found.values() for key, value, _ in each]
        fix = Fix((with_keywords(context.module, call.node, added),))
    elif last_name(call.node.func) == "__init__":
        yield Suspect(call.node, _is_old(found), f"{message}. Pass these unless the caller does.", is_ordinary=True)
        return
    else:
        arguments = ", ".join(["{}", *(f"{name}=dict({text})" for name, text in listed.items())])
        fix = around_callee(context, call.node, "with_defaults", arguments)
    yield Suspect(call.node, _is_old(found), message, fix, is_ordinary=True)


def _is_old(found: dict[str, list[tuple[str, str, bool]]]) -> Answer:
    return answer_of(is_sure or None for each in found.values() for *_, is_sure in each)


def _extractor(context: Context, call: Call) -> Iterator[Suspect]:
    row = sb3.change("shared_extractor")
    age = predates(context, row["since"])
    if age == "no" or not call.of(*row["on"]) or is_passed_to(context, call.node.func, "with_shared_extractor"):
        return
    options = list(given(context, call.node, "policy_kwargs"))
    if any(each and any(entries(context, *each, "share_features_extractor")) for each in options):
        return
    policy = known_argument(call.node, call.is_unbound, "policy")
    is_flat = "MlpPolicy" in (string_of(policy), policy and last_name(policy))
    if is_flat and not any(
        each is None or list(entries(context, *each, "features_extractor_class")) for each in options
    ):
        return  # That extractor has no weights.
    if call.is_sure and len(call.of(*row["on"])) == len(call.paths):
        fix = around_callee(context, call.node, "with_shared_extractor")
        yield Suspect(call.node, age, f"{row['message']}; {FROM_HELPERS}", fix, is_ordinary=True)
    else:
        advice = f"For {', '.join(row['on'])}, put share_features_extractor=True into policy_kwargs."
        yield Suspect(call.node, age, f"{row['message']}. {advice}", is_ordinary=True)


RULE = Rule(
    name="sb3-defaults",
    summary="Pass the defaults that Stable-Baselines3's algorithms had.",
    description="""\
DQN and QRDQN began to learn after 50,000 steps, and TD3 and DDPG trained after each episode, on batches of 100.
Where `**` or a table of algorithms hides what the call gets, `with_defaults` supplies the old values when the
program runs. `with_shared_extractor` lets the actor and critic of SAC, TD3, DDPG and TQC share their features
extractor, as they did before release 1.6. A call that may be newer than the change is an unchecked site.""",
    example=Example(
        before="""\
from stable_baselines3 import DQN

model = DQN("MlpPolicy", "CartPole-v1")
""",
        after="""\
from stable_baselines3 import DQN

model = DQN("MlpPolicy", "CartPole-v1", learning_starts=50000)
""",
        source=("stable-baselines3==1.8",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
