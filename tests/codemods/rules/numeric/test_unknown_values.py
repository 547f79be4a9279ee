"""What the numeric rules make of a value that the flow graph cannot see, or finds far away."""

import pytest

OLD = {"source": ["numpy==1.17", "torch==1.1"]}
TOLERANT = {
    "np.stack(rows)": "np.stack(list(rows))",
    "np.linspace(0, 1, n)": "np.linspace(0, 1, int(n))",
    "x.masked_fill(mask, 0)": "x.masked_fill(mask.bool(), 0)",
}


def unchecked(project):
    return {each.rule for each in project.report.unchecked}


@pytest.mark.parametrize("code", TOLERANT)
def test_old_code_gets_the_tolerant_edit_once(snippet, code):
    snippet.becomes(code, TOLERANT[code], **OLD)
    snippet.stays(TOLERANT[code], **OLD)


@pytest.mark.parametrize("code", TOLERANT)
def test_code_that_may_be_new_is_only_unchecked(project, code):
    text = f"import numpy as np\nimport torch\n{code}, np, torch\n"
    project.migrate(text, select=["numpy-arguments", "torch-masks"])
    assert (project.read(), project.left) == (text, [])
    assert unchecked(project)


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("x + 1", "numpy-promotion"),
        ("np.asarray(x, np.uint8)[0] + 100", "numpy-promotion"),
        ("(np.ones(2, np.float32) if x else np.ones(2)) * np.sqrt(2)", "numpy-promotion"),
        ("float(x)", "numpy-item"),
        ("table[i] = x", "numpy-item"),
        ("np.array(x)", "numpy-ragged"),
        ("x / 2", "torch-division"),
        ("1 - x", "torch-masks"),
        ("~x", "torch-masks"),
    ],
)
def test_an_unknown_operand_is_unchecked(snippet, code, rule):
    snippet.stays(code, **OLD)
    assert rule in unchecked(snippet.project)


@pytest.mark.parametrize("code", ["n = 2\nfloat(n + 1) / 2", "'%s' % x", "[x] * n", "np.ones(2) - np.zeros(2)"])
def test_a_known_operand_is_not(snippet, code):
    snippet.stays(code, **OLD)
    assert unchecked(snippet.project) - {"torch-masks"} == set()


def test_nothing_is_unchecked_in_new_code(project):
    code = "import numpy as np\nimport torch\nfloat(x + 1) / 2, 1 - x, np.array(x), torch\n"
    project.migrate(code, select=["numpy", "torch"], source=["numpy==2.4", "torch==2.6"])
    assert unchecked(project) == set()


def test_a_list_that_goes_out_of_sight_may_hold_anything(snippet):
    snippet.stays("rewards = [np.ones(1)]\nfill(rewards)\nfloat(rewards[-1])", **OLD)
    assert "numpy-item" in unchecked(snippet.project)


MANY_FILES = {f"other{number}.py": "import numpy\n" for number in range(30)}


def unchecked_in_a_large_project(project, line):
    code = f"import math, time, torch\ndef f(x, n: int, t: torch.Tensor):\n    {line}\n"
    project.migrate({"main.py": code, **MANY_FILES}, select="numpy")
    return unchecked(project)


@pytest.mark.parametrize(
    "line",
    [
        "y = t.mean(); float(y * x + 1); t[n] = x",
        "y = x.unsqueeze(0); y + n",
        "for i in reversed(range(n)): int(i + len(x) * x.shape[0] - x.ndim)",
        "start = time.time(); time.time() - start, x * math.sqrt(2)",
        "y: int | str = 0",
    ],
)
def test_a_large_project_is_spared_what_one_function_settles(project, line):
    assert unchecked_in_a_large_project(project, line) == set()


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("n + 100", "numpy-promotion"),
        ("y = t.byte().numpy(); y.max() + 100", "numpy-promotion"),
        ("y = t if n else x; y + 100", "numpy-promotion"),
        ("y = [1]; y.append(x); y[1] + 100", "numpy-promotion"),
        ("float(t.numpy())", "numpy-item"),
        ("x[0] = t.numpy()", "numpy-item"),
    ],
)
def test_the_rest_of_a_large_project_is_unchecked(project, line, rule):
    assert rule in unchecked_in_a_large_project(project, line)
