"""What an old `set_seed` did to torch's generator, by the env that it got to through collectors and transforms."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal

from rl_migrate.codemods.analysis.calls import known_argument, literal
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Partial, Super, Value
from rl_migrate.codemods.analysis.models.hooks import members, returns
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, is_opaque
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in

Effect = Literal["seeded", "chained", "still seeds", "none", "unknown"]
"""`chained` left the seed of a serial env's last sub-env. An env that `still seeds` does so in its own `_set_seed`."""

_ENV, _SERIAL, _COLLECTOR = "torchrl.envs.EnvBase", "torchrl.envs.SerialEnv", "torchrl.collectors.BaseCollector"
# The argument that is the env, or makes it.
_HOLDERS = {
    "torchrl.envs.TransformedEnv": (0, ["env", "base_env"]),
    "torchrl.collectors.Collector": (0, ["create_env_fn"]),
    "torchrl.envs.EnvCreator": (0, ["create_env_fn"]),
    _SERIAL: (1, ["create_env_fn"]),
}
_SEEDS_TORCH = ("torch.manual_seed", "torch.random.manual_seed")
_NEXT_SEED = "torchrl._utils.seed_generator"
_SEEDS_OTHERS = ("random.seed", "numpy.random.seed", "torch.cuda.manual_seed", "torch.cuda.manual_seed_all")


class SeedEffects:
    """Serves one call. With a static seed, all envs of a batch got the same."""

    def __init__(self, context: Context, is_static: bool) -> None:
        self._context, self._values, self._is_static = context, context.values, is_static
        self._seen: set[ast.expr] = set()

    def of(self, module: Module, node: ast.expr, may_build: bool = False) -> Iterator[Effect]:
        """With `may_build`, a function or class stands for the env that it makes."""
        makers = made_at(self._context, node, module)
        shown = {value for each in makers if each[1] is not node for value in self._values.of(*each)}
        for owner, maker in makers:
            if maker not in self._seen:
                self._seen.add(maker)
                for value in self._values.of(owner, maker) - {NONE} - (shown if maker is node else set()):
                    is_factory = may_build and isinstance(value, Function | Class | External | Partial)
                    yield from self._built_by(value) if is_factory else self._object(value, owner, maker)

    def _built_by(self, factory: Value) -> Iterator[Effect]:
        if isinstance(factory, Function):
            for result in [factory.node.body] if isinstance(factory.node, ast.Lambda) else returns(factory):
                yield from self.of(factory.module, result)
        else:
            for value in self._values.result(factory):
                yield from self._object(value, self._context.module, None)

    def _object(self, value: Value, module: Module, maker: ast.expr | None) -> Iterator[Effect]:
        env = Instance(value.of) if isinstance(value, Super) else value
        methods = set(self._values.attribute(value, "set_seed"))
        holder = next((each for each in _HOLDERS if is_instance(self._context, env, each)), None)
        if isinstance(value, Instance) and isinstance(maker, ast.Name) and self._is_overridden_below(value):
            yield "none"
        if methods and isinstance(env, Instance) and all(isinstance(method, Function) for method in methods):
            yield "none"  # If the project's own method calls the library's, that call is the one to mend.
        elif holder and isinstance(env, Instance):
            yield from self._inner(env, holder, module, maker)
        elif is_instance(self._context, env, "torchrl.envs.ParallelEnv") and isinstance(maker, ast.Call):
            yield _of_workers(maker)
        elif is_instance(self._context, env, "torchrl.envs.ParallelEnv", _COLLECTOR):
            yield "unknown" if _is_only(env, _COLLECTOR) else "none"
        elif is_instance(self._context, env, _ENV):
            yield "unknown" if _is_only(env, _ENV) else "still seeds" if self._seeds_torch(env) else "seeded"
        else:
            yield "unknown" if is_opaque(self._values, env) else "none"

    def _is_overridden_below(self, env: Instance) -> bool:
        """`self`, or an annotated parameter, may be of a subclass."""
        below = self._values.classes.subclasses(env.of) if isinstance(env.of, Class) else []
        return "set_seed" in members(*below)

    def _inner(self, env: Instance, holder: str, module: Module, maker: ast.expr | None) -> Iterator[Effect]:
        is_chain = holder == _SERIAL and not self._is_static
        method = getattr(maker, "func", None)
        if isinstance(method, ast.Attribute) and env in self._values.of(module, method.value):  # Such as `to`.
            yield from self.of(module, method.value)
        elif not isinstance(maker, ast.Call) or not self._is_built_by(env, module, maker):
            yield "chained" if is_chain else "unknown"
        else:
            position, names = _HOLDERS[holder]
            inner = next(filter(None, (known_argument(maker, position, name) for name in names)), None)
            parts = inner.elts if isinstance(inner, ast.List | ast.Tuple) else [inner]
            effects = {effect for each in parts for effect in self._given(module, each)}
            is_long = is_chain and literal(known_argument(maker, 0, "num_workers")) != 1
            if is_long and effects != {"still seeds"}:
                effects = {"chained"}
            yield from effects

    def _is_built_by(self, env: Instance, module: Module, call: ast.Call) -> bool:
        return isinstance(env.of, External) and env.of in self._values.of(module, call.func)

    def _given(self, module: Module, env: ast.expr | None) -> Iterator[Effect]:
        if env is None or isinstance(env, ast.ListComp | ast.BinOp):
            yield "unknown"
        else:
            yield from self.of(module, env, may_build=True)

    def _seeds_torch(self, env: Value) -> bool:
        hooks = set(self._values.attribute(env, "_set_seed"))
        return bool(hooks) and all(map(self._begins_with_seeding, hooks))

    def _begins_with_seeding(self, hook: Value) -> bool:
        match hook:
            case Function(module, ast.FunctionDef(args=ast.arguments(args=[*_, seed]), body=body)):
                return first_seeding(self._context, module, body, ast.Name(seed.arg)) is not None
        return False


def _of_workers(parallel: ast.Call) -> Effect:
    """With `serial_for_single`, a batch of one env runs in this process."""
    single, count = known_argument(parallel, None, "serial_for_single"), known_argument(parallel, 0, "num_workers")
    if single is None or literal(single) is False or literal(count) not in (1, ...):
        return "none"
    return "seeded" if literal(count) == 1 and literal(single) is True else "unknown"


def _is_only(env: Value, base: str) -> bool:
    """An annotation has named the base class, and the object may be of any class below it."""
    return isinstance(env, Instance) and isinstance(env.of, External) and derives(base, env.of.path)


def first_seeding(
    context: Context, module: Module, statements: list[ast.stmt], given: ast.expr | None
) -> ast.expr | None:
    """Torch's seed, if it gets one before any of the statements can draw a number or change a variable.

    A test that `given`, the seed of `set_seed`, is not None counts as passed.
    """
    guard = given and f"{ast.unparse(given)} is not None"
    for statement in statements:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == guard:
            is_alone = len(statement.body) == 1 and not statement.orelse
            return first_seeding(context, module, statement.body, given) if is_alone else None
        value = statement.value if isinstance(statement, ast.Expr | ast.Assign) else None
        path = context.names.path(module, value.func) if isinstance(value, ast.Call) else None
        if isinstance(value, ast.Call) and path in _SEEDS_TORCH:
            seed = known_argument(value, 0, "seed")
            calls = [call for call in nodes_in(ast.Call, value) if call is not value]
            return seed if all(context.names.path(module, each.func) == _NEXT_SEED for each in calls) else None
        if not isinstance(statement, ast.Expr) or not (path in _SEEDS_OTHERS or isinstance(value, ast.Constant)):
            return None
    return None
