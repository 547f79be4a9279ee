"""The methods that numpy's arrays lost."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules._shared.numeric.dropped import gate_of
from rl_migrate.codemods.rules._shared.numeric.members import method_proposals
from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.compat.catalogue.numeric import dropped_names

RULE = Rule(
    name="numpy-methods",
    summary="Replace the methods that arrays lost: `tostring`, `ptp`, `itemset`, `newbyteorder`.",
    description="""\
`a.tostring()` becomes `a.tobytes()` and `a.ptp()` becomes `np.ptp(a)`; the other two are reported. The fix is `unsafe`
where the analysis cannot show that the object is an array.""",
    gate=gate_of(row for row in dropped_names("numpy").values() if row.is_method),
    example=Example(
        before="""\
import numpy as np

board = np.zeros((3, 3))
key, spread = board.tostring(), board.ptp(axis=0)
""",
        after="""\
import numpy as np

board = np.zeros((3, 3))
key, spread = board.tobytes(), np.ptp(board, axis=0)
""",
    ),
    check=partial(method_proposals, package="numpy"),
    needs_any=("numpy",),
)
