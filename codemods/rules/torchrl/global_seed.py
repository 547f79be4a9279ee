"""`set_seed` also seeded torch's global generator, and many programs seed nothing else."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, known_argument, literal, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing import statements
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_torchrl, suspect
from rl_migrate.codemods.rules.torchrl._shared.seed_effects import SeedEffects, first_seeding
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, made_at, same_text
from rl_migrate.codemods.rules.torchrl._shared.syntax import neighbours, receiver_of
from rl_migrate.compat.catalogue.changes import GLOBAL_SEED

_MESSAGE = GLOBAL_SEED.message
_BY_HAND = "Give the call a statement of its own, and put `torch.manual_seed(seed)` before it."
_CHAINED = (
    "A SerialEnv left torch with the seed of its last env. Call `torch.manual_seed` after this statement; for the old "
    "numbers, apply `torchrl._utils.seed_generator` to the seed once for each env but the first."
)
_DOUBT = "That holds if the seed reaches one TorchRL env in this process, and not a SerialEnv or a ParallelEnv."
_SIMPLE = (ast.Expr, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return)
_EFFECTS = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
_EVALUATE_ALL = (ast.Call, ast.keyword, ast.Tuple, ast.List, ast.BinOp, ast.JoinedStr, ast.FormattedValue)


def check(context: Context) -> Iterator[Suspect]:
    module, answer = context.module, crosses(context, GLOBAL_SEED)
    for method, call in method_calls(module, "set_seed") if context.names.shared(imports_torchrl) else ():
        is_unbound = all(_is_env_class(context, each) for each in context.values.of(module, method.value))
        seed, static = known_argument(call, is_unbound, "seed"), known_argument(call, is_unbound + 1, "static_seed")
        is_unseeded = context.values.of(module, seed) == {NONE} if seed else not has_stars(call)
        if is_unseeded or _is_overwritten(context, call, seed):
            continue
        is_static = static is not None and context.values.of(module, static) == {Constant(True)}
        effects = set(SeedEffects(context, is_static).of(module, method.value, may_build=is_unbound)) - {"still seeds"}
        if effects - {"none"} == {"chained"}:
            yield suspect(call, answer, f"{_MESSAGE} {_CHAINED}", None)
        elif effects - {"none"} and not (seed and _is_seeded(context, call, seed)):
            fix = _seeding(context, call, seed) if seed and _runs_first(module, call, seed) else None
            message = _MESSAGE if fix else f"{_MESSAGE} {_BY_HAND}"
            yield suspect(call, answer, message, fix, "" if effects == {"seeded"} else _DOUBT)


def _is_env_class(context: Context, value: Value) -> bool:
    return isinstance(value, Class | External) and context.values.tensordicts.sort(value) in ("env", "collector")


def _is_overwritten(context: Context, call: ast.Call, seed: ast.expr | None) -> bool:
    """Torch is seeded right afterwards."""
    module, statement = context.module, context.module.statement(call)
    is_last = isinstance(statement, ast.Expr | ast.Assign) and statement.value is call
    return is_last and first_seeding(context, module, neighbours(module, call)[1], seed) is not None


def _is_seeded(context: Context, call: ast.Call, seed: ast.expr) -> bool:
    module = context.module
    earlier = first_seeding(context, module, neighbours(module, call)[0], seed)
    return earlier is not None and same_text(earlier, seed) and _runs_first(module, call, seed)


def _runs_first(module: Module, call: ast.Call, seed: ast.expr) -> bool:
    """The statement makes the call exactly once, and nothing but the seed can draw a number before it."""
    statement = module.statement(call)
    around = set(module.ancestors(call)) - {statement, *module.ancestors(statement)}
    if not isinstance(statement, _SIMPLE) or not all(isinstance(each, _EVALUATE_ALL) for each in around):
        return False
    own = {call, *around, *ast.walk(seed)}
    return not any(
        isinstance(each, _EFFECTS)
        and module.span(each)[0] < module.span(call)[1]
        and each not in own
        and not (isinstance(each, ast.Call) and ast.unparse(each) == "super()")
        for each in ast.walk(statement)
    )


def _seeding(context: Context, call: ast.Call, seed: ast.expr) -> Fix | None:
    module, statement = context.module, context.module.statement(call)
    assert isinstance(statement, ast.stmt)
    function, needs = qualified(context, "torch.manual_seed", call)
    is_guarded, written = not _is_number(context, seed), module.text(seed)
    if is_guarded and not statements.stands_alone(module, statement):
        return None
    has_effects = any(isinstance(each, _EFFECTS) for each in ast.walk(seed))
    is_repeated = not has_effects and "\n" not in written and (is_plain(seed) or not is_guarded)
    is_quoted = any(isinstance(each, ast.JoinedStr) for each in module.ancestors(call))
    name = (ast.unparse(seed) if is_quoted else written) if is_repeated else _variable(context, call)
    lines = [f"if {name} is not None:", f"\t{function}({name})"] if is_guarded else [f"{function}({name})"]
    if is_repeated:
        return Fix((statements.before(module, statement, lines),), needs.needs)
    taken: list[str] = []

    def take(text: str) -> str:
        taken.append(f"({text})" if "\n" in text or isinstance(seed, ast.NamedExpr | ast.Yield) else text)
        return name

    def prefix(text: str) -> str:
        return f"{statements.before(module, statement, [f'{name} = {taken[-1]}', *lines]).change}{text}"

    return Fix((changing(module, seed, take), Edit(*module.span(statement), prefix, layer=2)), needs.needs)


def _variable(context: Context, at: ast.AST) -> str:
    return "seed" if fresh(context, "seed", at) == "seed" else fresh(context, "torch_seed", at)


def _is_number(context: Context, seed: ast.expr) -> bool:
    """It cannot be None, which `set_seed` took and torch refuses."""
    module, statement = context.module, context.module.statement(seed)
    parent, text = module.parent(statement), ast.unparse(seed)
    test = ast.unparse(parent.test) if isinstance(parent, ast.If) and parent.body[0] is statement else None
    if is_plain(seed) and test in (text, f"{text} is not None"):
        return True
    match neighbours(module, seed)[0]:
        case [ast.If(tested, [*_, ast.Assign([target, *_], default)], []), *_]:
            if ast.unparse(tested) == f"{text} is None" and same_text(target, seed):
                return _makes_number(context, module, default)
    return all(_makes_number(context, owner, each) for owner, each in made_at(context, seed))


def _makes_number(context: Context, module: Module, node: ast.expr) -> bool:
    def calls(made: ast.AST, name: str) -> bool:
        return isinstance(made, ast.Call) and context.names.path(module, made.func) == f"builtins.{name}"

    if NONE in (held := context.values.of(module, node)):
        return False
    if isinstance(node, ast.BinOp) or isinstance(literal(node), int) or calls(node, "int") or receiver_of(node, "item"):
        return True
    origins = context.graph.origins(module, node)
    is_counter = all(isinstance(origin, Origin) and origin.items and calls(origin.node, "range") for origin in origins)
    return is_counter or all(isinstance(value, Constant) for value in held)


RULE = Rule(
    name="torchrl-global-seed",
    summary="Seed torch where `set_seed` used to.",
    description="""\
`torch.manual_seed(seed)` goes before the statement, under a test for None unless the seed is known to be a number. A
seed that calls something is first put into a variable. The fix is `unsafe` where the env behind the call is not known.

A `SerialEnv`, which left the seed of its last env, is reported. So is a call that its statement may skip, repeat or
make after another call. There is no finding for a `ParallelEnv` or a collector with worker processes, which did not
seed the calling process, nor where the env's own `_set_seed` or a neighbouring statement seeds torch already.""",
    gate=crossing(GLOBAL_SEED),
    example=Example(
        before="""\
import torch
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1")
env.set_seed(0)
policy = torch.nn.Linear(3, 1)
""",
        after="""\
import torch
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1")
torch.manual_seed(0)
env.set_seed(0)
policy = torch.nn.Linear(3, 1)
""",
        source=("torchrl==0.4",),
    ),
    check=check,
    needs_any=("set_seed",),
)
