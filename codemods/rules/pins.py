"""The rule `pins`. It has no check: `dependencies/pin_raising.py` runs after all the other rules."""

from __future__ import annotations

from rl_migrate.codemods.rules.base import Example, Rule

RULE = Rule(
    name="pins",
    summary="Move the project's requirements with its code, as one set that installs.",
    description="""\
Edits requirements files and those they include, `pyproject.toml`, `setup.py`, `setup.cfg`, `Pipfile`, conda's
`environment.yml`, a script's `# /// script` block and a notebook's install commands. gym becomes gymnasium, with the
extras that the code needs. A known package's pin that had an upper bound keeps one. Its lower bound is the newest
series that installs on the target Python, which for numpy on Python 3.10 is 2.2. The other packages lose their upper
bounds, and dead back ends go.

A stale lock file, Dockerfile or CI file gets a `manual` finding. So does a requirement that is known not to fit, and
one with hashes, from a URL or built by code. `docs/dependencies.md` says which pins move and which stay.""",
    example=Example(
        before="gym[atari,accept-rom-license]==0.21.0\nnumpy>=1.16,<1.24\ntorch>=1.13\nscipy==1.5.4\n",
        after="gymnasium[atari]==1.4.*\nnumpy>=2.2,<2.7\ntorch>=1.13\nscipy>=1.13\n",
        filename="requirements.txt",
    ),
)
