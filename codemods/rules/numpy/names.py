"""The aliases, constants and functions that numpy dropped."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules._shared.numeric.dropped import gate_of, proposals
from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.compat.catalogue.numeric import dropped_names

RULE = Rule(
    name="numpy-names",
    summary="Replace the aliases, constants and functions that numpy dropped.",
    description="""\
`np.float` becomes `float` (`builtins.float` where that name is taken), `np.Inf` becomes `np.inf`, `np.asscalar(a)`
becomes `a.item()`, also through `from` and star imports. A name of a module that is gone, such as
`numpy.lib.function_base`, comes from where it is now. A name with no equivalent is reported with what to write.

`np.bool` and `np.long` exist again in numpy 2, as scalar types. They stay where they name a dtype, and change where
they are called or given to `isinstance`.""",
    gate=gate_of(dropped_names("numpy").values()),
    example=Example(
        before="""\
import numpy as np

best = np.full(3, np.NINF, dtype=np.float)
size = np.asscalar(np.product(best.shape))
""",
        after="""\
import numpy as np

best = np.full(3, -np.inf, dtype=float)
size = np.prod(best.shape).item()
""",
    ),
    check=partial(proposals, package="numpy"),
    needs_any=("numpy",),
)
