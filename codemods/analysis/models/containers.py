"""What the methods of lists, sets and dicts do with their elements. Both halves of the flow graph read this."""

from __future__ import annotations

ADDS_AN_ELEMENT = ("append", "appendleft", "insert", "add", "setdefault")
"""It is the last argument."""
ADDS_ELEMENTS = ("extend", "update")
GIVES_AN_ELEMENT = ("get", "pop", "popleft", "setdefault")
"""Or else their second argument."""
KEEPS_ELEMENTS = ("copy", "union", "difference", "intersection")
OF_SEQUENCES = ("append", "appendleft", "insert", "extend")
TAKES_A_VALUE = frozenset({*ADDS_AN_ELEMENT, *ADDS_ELEMENTS, *GIVES_AN_ELEMENT, "union"})
PICKS_AN_ELEMENT = ("builtins.next", "builtins.min", "builtins.max", "random.choice", "numpy.random.choice")
"""These are functions."""
