"""The rule `pins`. It has no check: `dependencies/pin_raising.py` runs after all the other rules."""

from __future__ import annotations

from rl_migrate.codemods.rules.base import Example, Rule

RULE = Rule(
    name="pins",
    summary="Require gymnasium in place of gym, and raise the pins of gymnasium, numpy, torch, TorchRL and tensordict.",
    description="""\
Edits requirements files and those they include, `pyproject.toml`, `setup.py`, `setup.cfg`, `Pipfile` and conda's
`environment.yml`. A pin that had an upper bound keeps one. Its lower bound is the newest series that installs on the
target Python, which for numpy on Python 3.10 is 2.2. Extras get their new names, and a gym entry goes into a gymnasium
entry of the same list. An entry whose marker keeps it to older Pythons stays.

A lock file gets a note. A requirement with hashes, from a URL or built by code gets a `manual` finding.
`docs/versions.md` says which pins move and which stay.""",
    example=Example(
        before="gym[atari,accept-rom-license]==0.21.0\nnumpy>=1.16,<1.24\ntorch>=1.13\n",
        after="gymnasium[atari]==1.4.*\nnumpy>=2.2,<2.7\ntorch>=1.13\n",
        filename="requirements.txt",
    ),
)
