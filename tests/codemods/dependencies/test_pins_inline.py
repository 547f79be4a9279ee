"""Pins in a script's block, a notebook's commands, a Dockerfile and a CI file."""

import json

import pytest

from rl_migrate.codemods import migrate_source

RESET = 'import gym\nobs = gym.make("CartPole-v1").reset()\n'
DIVISION = "import torch\nhalf = torch.tensor([7, 9]) / 2\n"


def notebook(*sources):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": each.splitlines(True)} for each in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


def cells(project, name="a.ipynb"):
    return ["".join(cell["source"]) for cell in json.loads(project.read(name))["cells"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('# dependencies = ["gym==0.21.0"]\n', '# dependencies = ["gymnasium==1.4.*"]\n'),
        (
            '# requires-python = ">=3.8"\n# dependencies = [\n#   "gym",\n#   "box2d-py",\n#   "scipy<1.6",\n# ]\n',
            '# requires-python = ">=3.10"\n# dependencies = [\n#   "gymnasium[box2d]>=1.4",\n#   "scipy>=1.13",\n# ]\n',
        ),
        (
            '# dependencies = [\n#   "stable-baselines3==1.8.0",\n# ]\n',
            '# dependencies = [\n#   "gymnasium==1.4.*",\n#   "stable-baselines3>=2.9",\n# ]\n',
        ),
    ],
)
def test_the_block_of_a_script(project, before, after):
    template = "#!/usr/bin/env python\n# /// script\n{}# ///\n"
    project.migrate(template.format(before) + RESET)
    assert project.read().startswith(template.format(after) + "import gymnasium as gym\nobs, _ =")
    assert project.left == []


def test_a_raised_block_keeps_its_findings_open(project):
    project.migrate(f'# /// script\n# dependencies = ["torch==1.1.0"]\n# ///\n{DIVISION}torch.gels(a, b)\n')
    assert "torch>=2.11" in project.read() and "trunc" in project.read()
    assert "todo[" in project.read(todos=True).splitlines()[-1]


def test_a_text_that_is_not_on_disk_moves_its_own_pins(project):
    text, _ = migrate_source(notebook("!pip install gym", RESET).decode(), filename="a.ipynb")
    assert "gymnasium>=1.4" in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = 1\n!pip install -q gym==0.21.0", 'a = 1\n!pip install -q "gymnasium==1.4.*"'),
        ("# é\n%pip install 'gym[atari]' tqdm", "# é\n%pip install 'gymnasium[atari]>=1.4' tqdm"),
        (
            "%%bash\npython -m pip install gym > /dev/null 2>&1",
            '%%bash\npython -m pip install "gymnasium>=1.4" > /dev/null 2>&1',
        ),
        (
            "!pip3 install -f wheels gym \\\n  scipy==1.4.1 typing && echo gym",
            '!pip3 install -f wheels "gymnasium>=1.4" \\\n  "scipy>=1.13" && echo gym',
        ),
        ("!pip install box2d-py\n!pip install typing", '!pip install "gymnasium[box2d]>=1.4"\n!pip install typing'),
        ("!pip install gym pfrl", '!pip install "gymnasium>=1.4" gym pfrl'),
        ("%conda install -c conda-forge -y gym=0.21", "%conda install -c conda-forge -y gymnasium=1.4"),
        (
            "%%writefile requirements.txt\ntqdm  # bars\ngym == 0.21.0",
            "%%writefile requirements.txt\ntqdm  # bars\ngymnasium==1.4.*",
        ),
        ("!pip uninstall gym", None),
        ("!echo gym\n# !pip install gym", None),
        ("!pip install gym  # rl-migrate: ignore[pins]", None),
    ],
)
def test_the_commands_of_a_notebook(project, before, after):
    project.migrate({"a.ipynb": notebook(before, RESET)})
    assert (cells(project)[0], project.left) == (after or before, [])


def test_a_url_in_a_notebook_needs_a_person(project):
    project.migrate({"a.ipynb": notebook("import os\n!pip install git+https://example.org/gym", RESET)})
    assert [(each.rule, each.cell, each.cell_line) for each in project.report.remaining] == [("pins", 1, 2)]


def test_a_notebooks_pins_give_its_source_and_the_project_gives_the_rest(project):
    code = DIVISION + "import numpy as np\n"
    files = {"a.ipynb": notebook("!pip install torch==1.1.0", code), "b.ipynb": notebook(code)}
    project.migrate({**files, "requirements.txt": "torch==2.5.1\nnumpy==2.1.0\n"})
    assert "trunc" in cells(project)[1] and cells(project, "b.ipynb") == [code]
    assert project.read("requirements.txt").endswith("numpy==2.1.0\n")
    assert {each.package for each in project.report.versions if each.folder == "a.ipynb"} >= {"torch"}


DOCKERFILE = """
    FROM python:3.7-slim
    RUN apt-get install -y swig && pip install --no-cache-dir \\
        torch==1.4.0 \\
        gym==0.17.3 tqdm==4.50
"""


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("Dockerfile", DOCKERFILE, [1, 3, 4]),
        ("docker/cpu.Dockerfile", "FROM pytorch/pytorch:1.4-cuda10.1-cudnn7-runtime\n", [1]),
        (".github/workflows/test.yml", "steps:\n- run: pip install 'numpy<1.20' pytest\n", [2]),
        (".python-version", "3.7.9\n3.12.1\n", [1]),
        (".python-version", "3.11\n3.7.9\n", []),
        (".python-version", "my-env-3.7\n", []),
        (".tool-versions", "nodejs 3.7.0\npython 3.8.18\n", [2]),
        ("runtime.txt", "python-3.7.9\n", [1]),
    ],
)
def test_commands_outside_notebooks_are_reported(project, name, text, lines):
    project.write({name: text})
    before = project.read(name)
    project.migrate({"requirements.txt": "gym==0.17.3\nnumpy==1.19\ntorch==1.4\n", "main.py": RESET})
    assert project.read(name) == before
    assert [(each.path, each.line, each.kind) for each in project.report.remaining] == [
        (name, n, "manual") for n in lines
    ]


def test_a_dockerfile_alone_is_reported(project):
    project.migrate({"Dockerfile": DOCKERFILE, "main.py": RESET})
    assert "This installs gym==0.17.3, but the migrated project needs gymnasium==1.4.*: change it." in [
        each.message for each in project.report.remaining
    ]


def test_without_a_dependency_file_the_report_says_what_to_install(project):
    advice = 'No dependency file lists gymnasium. On Python 3.10 or later, run `pip install "gymnasium[box2d]>=1.4"`.'
    project.migrate({"main.py": f'{RESET}gym.make("BipedalWalker-v3")\n'})
    assert advice in project.report.notes


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "gym\n", "main.py": RESET},
        {"a.ipynb": notebook("!pip install gym", RESET)},
        {"main.py": 'import gymnasium\ngymnasium.make("CartPole-v1")\n'},
    ],
)
def test_that_advice_is_left_out_where_pins_move_or_the_code_is_current(project, files):
    project.migrate(files)
    assert not any("No dependency file" in note for note in project.report.notes)


def test_a_ci_job_may_try_an_old_release_that_the_project_allows(project):
    job = "steps:\n- run: pip install numpy==1.23.5 gymnasium==0.29.1\n"
    files = {"requirements.txt": "gymnasium>=0.29\nnumpy>=1.20\n", "main.py": "import gymnasium\nimport numpy\n"}
    project.leaves({**files, ".github/workflows/oldest.yml": job})
