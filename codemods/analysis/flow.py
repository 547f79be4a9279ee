"""Which bindings of one name can reach each statement of a scope."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence, Set

from rl_migrate.codemods.analysis.scopes import Binding

State = frozenset[Binding | None]
"""None stands for "not bound yet"; the empty state, for code that is never reached."""

_UNREACHED: State = frozenset()
_PLAIN = {ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom}
"""Most statements are, and are passed without a call."""


class Flow:
    def __init__(
        self,
        body: Sequence[ast.stmt],
        bindings: Sequence[Binding],
        entry: Binding | None,
        effects: Mapping[ast.AST, list[tuple[Binding, bool]]],
        foreign: Set[Binding],
    ) -> None:
        """`effects` lists what each statement or handler binds, and whether it does so for certain.

        Other scopes make the `foreign` bindings, at any time.
        """
        self.before: dict[ast.AST, State] = {}
        self.order = {binding: position for position, binding in enumerate(bindings)}
        self.effects, self.foreign = effects, foreign
        self._breaks: list[State] = []
        self._continues: list[State] = []
        self._seen: list[State] = []
        self.at_end = self._block(body, frozenset({entry}))

    def after(self, statement: ast.AST, state: State) -> State:
        for binding, certain in self.effects.get(statement, ()):
            state = frozenset({binding}) if certain else state | {binding}
            self._seen.append(state)
        return state

    def _block(self, body: Sequence[ast.stmt], state: State) -> State:
        before = self.before
        for statement in body:
            if statement in before:
                state |= before[statement]
            before[statement] = state
            if type(statement) not in _PLAIN:
                state = self._statement(statement, state)
            elif statement in self.effects:
                state = self.after(statement, state)
        return state

    def _statement(self, node: ast.stmt, state: State) -> State:
        if type(node) is ast.If:
            return self._branches(node, state)
        if isinstance(node, (ast.For, ast.AsyncFor, ast.While)):
            return self._loop(node, state)
        if hasattr(node, "handlers"):
            return self._try(node, state)
        state = self.after(node, state)
        if isinstance(node, (ast.With, ast.AsyncWith)):
            return self._block(node.body, state)
        if isinstance(node, ast.Match):
            return state.union(*(self._block(case.body, state) for case in node.cases))
        if isinstance(node, (ast.Break, ast.Continue)):
            (self._breaks if isinstance(node, ast.Break) else self._continues).append(state)
        return _UNREACHED if isinstance(node, (ast.Return, ast.Raise, ast.Break, ast.Continue)) else state

    def _branches(self, node: ast.If, state: State) -> State:
        ends = _UNREACHED
        while True:
            state = self.after(node, state) if node in self.effects else state
            ends |= self._block(node.body, state)
            if not node.orelse:
                return ends | state
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                return ends | self._block(node.orelse, state)
            node = node.orelse[0]
            self.before[node] = state

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, state: State) -> State:
        outer = self._breaks, self._continues
        self._breaks, self._continues = [], []
        previous = None
        while state != previous:
            previous = state
            state = state.union(self._block(node.body, self.after(node, state)), *self._continues)
        if isinstance(node, ast.While):
            self.before[node] = state
        breaks = self._breaks
        self._breaks, self._continues = outer
        return self._block(node.orelse, state).union(*breaks)

    def _try(self, node: ast.stmt, state: State) -> State:
        parts = vars(node)  # `Try` and `TryStar`, which Python 3.10 lacks
        first = len(self._seen)
        end = self._block(parts["body"], state)
        interrupted = state.union(*self._seen[first:])
        end = self._block(parts["orelse"], end)
        for handler in parts["handlers"]:
            self.before[handler] = interrupted
            end |= self._block(handler.body, self.after(handler, interrupted))
        if not parts["finalbody"]:
            return end
        return self._block(parts["finalbody"], end.union(state, *self._seen[first:]))
