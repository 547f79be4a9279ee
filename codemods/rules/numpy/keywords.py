"""The keywords that numpy's functions lost."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules._shared.numeric.dropped import gate_of
from rl_migrate.codemods.rules._shared.numeric.members import keyword_proposals
from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.compat.catalogue.numeric import dropped_keywords

RULE = Rule(
    name="numpy-keywords",
    summary="Rename or drop the keywords that numpy's functions lost.",
    description="""\
`interpolation=` of `percentile` and `quantile` is `method=`, and `newshape=` of `reshape` goes by position. Keywords
that had no effect are dropped. `histogram(normed=)` is reported, since `density=` differs for uneven bins.""",
    gate=gate_of(dropped_keywords("numpy")),
    example=Example(
        before="""\
import numpy as np

elite = np.percentile([1, 2, 4], 70, interpolation="lower")
""",
        after="""\
import numpy as np

elite = np.percentile([1, 2, 4], 70, method="lower")
""",
    ),
    check=partial(keyword_proposals, package="numpy"),
    needs_any=("numpy",),
)
