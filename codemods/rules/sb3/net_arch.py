"""The layers that the actor and critic of an on-policy algorithm shared."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    Call,
    around_callee,
    constructions,
    entries,
    entries_of,
    given,
    is_passed_to,
    predates,
)
from rl_migrate.compat.catalogue import sb3

_ROW = sb3.change("shared_layers")
_ADVICE = "Put them into a features extractor, and write `dict(pi=[...], vf=[...])` for the rest."


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, "OnPolicyAlgorithm"):
        if not is_passed_to(context, call.node.func, "with_shared_layers"):
            options = given(context, call.node, "policy_kwargs")
            layers = (one for each in options for one in (entries(context, *each, "net_arch") if each else [None]))
            yield from _site(context, call, {form for each in layers for form in _forms(context, each)})
    for call in constructions(context, "ActorCriticPolicy", "MaskableActorCriticPolicy", "MlpExtractor"):
        place = 1 if call.of("MlpExtractor") else 3
        written = [
            *call.arguments[place : place + 1],
            *(each.value for each in [keyword_of(call.node, "net_arch")] if each),
        ]
        forms = {form for each in written for form in _forms(context, (context.module, each))}
        if "mixed" in forms or ("listed" in forms and call.of("MlpExtractor")):
            yield Suspect(call.node, "yes", f"{_ROW['message']}, and the list can hold no dict now. {_ADVICE}")
        elif forms & {"numbers", "unknown"} and (age := predates(context, _ROW["since"])) != "no":
            yield Suspect(
                call.node, age if "numbers" in forms else "maybe", f"{_ROW['message']}. {_ADVICE}", is_ordinary=True
            )


def _forms(context: Context, place: tuple[Module, ast.expr] | None) -> Iterator[str]:
    for origin in context.graph.origins(*place) if place else [None]:
        yield _form_of(origin.node) if isinstance(origin, Origin) and not origin.items else "unknown"


def _form_of(node: ast.AST) -> str:
    """A list has only `numbers`, only a dict (`listed`), or is `mixed`."""
    if isinstance(node, ast.List | ast.Tuple) and node.elts:
        return "listed" if entries_of(node.elts[0]) else "mixed" if entries_of(node.elts[-1]) else "numbers"
    return "today's" if entries_of(node) or isinstance(node, ast.List | ast.Constant) else "unknown"


def _site(context: Context, call: Call, forms: set[str]) -> Iterator[Suspect]:
    age = "yes" if "mixed" in forms else predates(context, _ROW["since"])
    is_recurrent = len(call.of("RecurrentPPO")) == len(call.paths)
    if age == "no" or not (forms - {"today's", "listed"} or (is_recurrent and "listed" in forms)):
        return
    if call.is_unbound or (is_recurrent and forms & {"numbers", "mixed"}):
        yield Suspect(call.node, age, f"{_ROW['message']}. {_ADVICE}", is_ordinary=True)
    else:
        fix = around_callee(context, call.node, "with_shared_layers")
        yield Suspect(call.node, age, f"{_ROW['message']}; {FROM_HELPERS}", fix, is_ordinary=True)


RULE = Rule(
    name="sb3-net-arch",
    summary="Keep the layers that the actor and critic of PPO, A2C and their like shared.",
    description="""\
Before release 1.8, `net_arch=[64, 64]` gave one network with two heads, and `[128, dict(vf=[64])]` one shared
layer. Today the first gives two networks and the second fails. `PPO(...)` becomes `with_shared_layers(PPO)(...)`,
which moves the shared layers into the features extractor, wherever the list comes from. A policy class that
passes on such a list itself is reported, as in this example, and so is RecurrentPPO.""",
    example=Example(
        before=(
            _EXAMPLE := """\
from stable_baselines3.common.policies import ActorCriticPolicy


class Policy(ActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[128, dict(vf=[64])], **kwargs)
"""
        ),
        after=_EXAMPLE,
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
