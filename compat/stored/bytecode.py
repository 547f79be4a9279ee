"""Reads a function of Python 3.6 to 3.10 that only calculates, as a schedule does, and gives its expression."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

_OPERATORS = {19: "**", 20: "*", 22: "%", 23: "+", 24: "-", 26: "//", 27: "/"}
_OPERATORS |= {67: "**", 57: "*", 59: "%", 55: "+", 56: "-", 28: "//", 29: "/"}  # As in `x *= y`.
_COMPARISONS = ("<", "<=", "==", "!=", ">", ">=")
_BUILTINS = {"abs", "float", "int", "max", "min", "pow", "round"}
_OTHERS = {*dir(builtins), "__builtins__"}
_ATTRIBUTES = {*(each for each in dir(math) if each.isalnum()), "abs", "clip", "maximum", "minimum", "power"}
_MOST_STEPS = _LONGEST = 10_000


class SavedCode(NamedTuple):
    bytecode: bytes
    constants: tuple[Any, ...]
    names: tuple[str, ...]
    parameters: tuple[str, ...]
    free: tuple[str, ...]
    file: str
    name: str
    line: int
    jump_unit: int | None
    """In bytes. None for what `expression` does not read."""

    @staticmethod
    def of(given: Sequence[Any]) -> SavedCode:
        """From the arguments of `CodeType`: 15 up to Python 3.7, 16 up to 3.10, and then 18."""
        fields: list[Any] = [given[0], 0, *given[1:]] if len(given) == 15 else list(given)
        count, _, keywords, _, _, flags, code, constants, names, variables, file, name, *rest = fields
        if len(given) == 18:
            rest = [rest[1], None, *rest[4:]]
        line, table, free, cells = rest
        is_plain = table is not None and not (keywords or cells or flags & 0x3AC)  # Stars, or a generator.
        # Python 3.10 began to count jumps in instructions, and to cover all the code in its table of lines.
        unit = (2 if sum(table[::2]) == len(code) else 1) if is_plain else None
        return SavedCode(code, constants, names, variables[:count], free, file, name, line, unit)


def expression(code: SavedCode) -> str | None:
    """None if it loops, or could reach anything but numbers and the functions of math and numpy on them."""
    try:
        return _Reader(code).result(0, [], dict(enumerate(code.parameters))) if code.jump_unit else None
    except (LookupError, ValueError, RecursionError):
        return None


class _Reader:
    def __init__(self, code: SavedCode) -> None:
        self._code, self._steps = code, 0

    def result(self, at: int, stack: list[str], variables: dict[int, str]) -> str:
        unit, high = self._code.jump_unit or 1, 0
        while (steps := self._steps + 1) < _MOST_STEPS and sum(map(len, stack)) < _LONGEST:
            operation, low = self._code.bytecode[at : at + 2]
            self._steps, at, argument, high = steps, at + 2, high << 8 | low, 0
            match operation:
                case 83:  # RETURN_VALUE
                    return stack[-1]
                case 144:  # EXTENDED_ARG
                    high = argument
                case 110:  # JUMP_FORWARD
                    at += argument * unit
                case 113:  # JUMP_ABSOLUTE
                    at = argument * unit
                case 114 | 115:  # POP_JUMP_IF_FALSE, POP_JUMP_IF_TRUE
                    test, places = stack.pop(), (at, argument * unit)[:: 1 if operation == 114 else -1]
                    yes, no = (self.result(each, [*stack], {**variables}) for each in places)
                    return f"({yes} if {test} else {no})"
                case 124:  # LOAD_FAST
                    stack.append(variables[argument])
                case 125:  # STORE_FAST
                    variables[argument] = stack.pop()
                case _:
                    self._calculate(operation, argument, stack)
        raise ValueError("too long")

    def _calculate(self, operation: int, argument: int, stack: list[str]) -> None:
        code = self._code
        match operation:
            case 1 if not stack[-1].endswith(" )"):  # POP_TOP. A call would have been made for its effect.
                stack.pop()
            case 2 | 3:  # ROT_TWO, ROT_THREE
                stack[-operation:] = [stack[-1], *stack[-operation:-1]]
            case 4:  # DUP_TOP
                stack.append(stack[-1])
            case 9:  # NOP
                pass
            case 11:  # UNARY_NEGATIVE
                stack.append(f"(-{stack.pop()})")
            case 100 if type(value := code.constants[argument]) in (bool, int, float) and math.isfinite(value):
                stack.append(f"({value!r})")
            case 106 | 160 if code.names[argument] in _ATTRIBUTES:  # LOAD_ATTR, LOAD_METHOD
                stack[-1] += f".{code.names[argument]}"
            case 116 if (name := code.names[argument]) in _BUILTINS or name not in _OTHERS:  # LOAD_GLOBAL
                stack.append(name)
            case 136:  # LOAD_DEREF
                stack.append(code.free[argument])
            case 131 | 161:  # CALL_FUNCTION, CALL_METHOD
                callee, *given = stack[-argument - 1 :]
                stack[-argument - 1 :] = [f"{callee}({', '.join(given)} )"]
            case _:
                sign = _COMPARISONS[argument] if operation == 107 else _OPERATORS[operation]
                left, right = stack[-2:]
                stack[-2:] = [f"({left} {sign} {right})"]
