import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("zip(*rows)[0]", "list(zip(*rows))[0]"),
        ("def f():\n    return map(g, x)\nlen(f())", "def f():\n    return list(map(g, x))\nlen(f())"),
        ("random.sample(table.keys(), 2)", "random.sample(list(table.keys()), 2)"),
        ("free = set(x) - y\nrandom.sample(free, 1)", "free = set(x) - y\nrandom.sample(list(free), 1)"),
        ("random.randint(0, 1e6)", "random.randint(0, 1_000_000)"),
    ],
)
def test_fixed(snippet, before, after):
    snippet.becomes(before, after)


@pytest.mark.parametrize(
    "code",
    [
        "a, b = zip(*rows)",
        "x = zip(*rows)\nx = list(x)\nx[0]",
        "x = map(f, y) if lazy else y\nlazy or x[0]",
        "random.sample(buffer, 2), random.sample(range(3), 2), np.random.randint(0, 1e6)",
    ],
)
def test_look_alikes_stay(snippet, code):
    snippet.stays(code)


def test_sibling_imports(project):
    project.migrate({"pkg/__init__.py": "import a, b as c\nfrom a import X\n", "pkg/a.py": "X = 1\n", "pkg/b.py": ""})
    assert project.read("pkg/__init__.py") == "from . import a, b as c\nfrom .a import X\n"


@pytest.mark.parametrize(
    "files",
    [
        {"pkg/__init__.py": "import wandb\n", "pkg/wandb.py": "import wandb\n"},
        {"pkg/__init__.py": "import wandb\nwandb.init()\n", "pkg/wandb.py": ""},
        {"pkg/__init__.py": "import random\n", "pkg/random.py": ""},
        {"pkg/__init__.py": "import utils\n", "pkg/utils.py": "", "utils.py": ""},
        {"pkg/__init__.py": "", "pkg/train.py": "import utils\n", "pkg/utils.py": ""},
    ],
)
def test_imports_that_may_work_stay(project, files):
    project.leaves(files)


def test_an_iterator_that_goes_to_next_stays_one(project):
    project.leaves("def pairs():\n    return zip(a, b)\nnext(pairs())\nlen(pairs())\n")


def test_a_sibling_that_is_also_on_the_path_is_not_loaded_twice(project):
    files = {
        "agent/__init__.py": "import config\nconfig.rate\n",
        "agent/config.py": "rate = 1\n",
        "main.py": "import sys\nsys.path.append('agent')\nimport agent, config\nconfig.rate = 2\n",
    }
    assert project.migrate(files).left == [(1, "python-idioms", "unsafe")]
