import pytest

OLD = {"source": ["numpy==1.23"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x.astype(np.float), np.object, np.unicode", "x.astype(float), object, str"),
        ("np.Inf, np.NaN, np.float_, np.alltrue(x)", "np.inf, np.nan, np.float64, np.all(x)"),
        ("np.NINF**2, 1 - np.NINF", "(-np.inf)**2, 1 - -np.inf"),
        ("np.asscalar(a + np.float(b))", "(a + float(b)).item()"),
        ("np.asfarray(x), np.msort(x)", "np.asarray(x, dtype=np.float64), np.sort(x, axis=0)"),
        ("np.in1d(a, b)[0]", "np.isin(a, b).ravel()[0]"),
        ("np.VisibleDeprecationWarning", "np.exceptions.VisibleDeprecationWarning"),
        ("np.math.factorial(3)", "math.factorial(3)"),
        ("f'{np.Inf:.2f}'", "f'{np.inf:.2f}'"),
        ("def f(int):\n    return np.int", "def f(int):\n    return builtins.int"),
        ("np.array(x, copy=False)", "np.asarray(x)"),
        ("np.array(x, np.int, copy=False, order='C')", "np.asarray(x, int, order='C')"),
        ("np.array(x, copy=False, ndmin=2)", "np.array(x, copy=None, ndmin=2)"),
        ("np.stack((f(x) for x in y), axis=1)", "np.stack([f(x) for x in y], axis=1)"),
        ("np.hstack(map(f, y)), np.stack(d.values())", "np.hstack(list(map(f, y))), np.stack(list(d.values()))"),
        ("rows = (x for x in y)\nnp.vstack(rows)", "rows = (x for x in y)\nnp.vstack(list(rows))"),
        ("np.sum(x for x in y)", "sum(x for x in y)"),
        ("np.fromstring(b, dtype='u1')[0]", "np.frombuffer(b, dtype='u1').copy()[0]"),
        ("np.fromstring(b, dtype='u1', sep='')", "np.frombuffer(b, dtype='u1').copy()"),
        ("np.linspace(0, 1, 1e3)", "np.linspace(0, 1, int(1e3))"),
        ("np.zeros(3).tostring()", "np.zeros(3).tobytes()"),
        ("(np.zeros(3) + 1).ptp(0)", "np.ptp((np.zeros(3) + 1), 0)"),
        ("np.reshape(a, newshape=(2, 2))", "np.reshape(a, (2, 2))"),
        ("np.reshape(a, order=o, newshape=s)", "np.reshape(a, order=o, shape=s)"),
        ("np.corrcoef(a, ddof=1)", "np.corrcoef(a)"),
        ("float(np.random.randn(1))", "float(np.random.randn(1).item())"),
        ("b = np.zeros(3)\nb[0] = np.ones(1) * 2", "b = np.zeros(3)\nb[0] = (np.ones(1) * 2).item()"),
        ("np.array([np.zeros(2), 1.0])", "np.array([np.zeros(2), 1.0], dtype=object)"),
    ],
)
def test_fixed(snippet, before, after):
    snippet.becomes(before, after)


@pytest.mark.parametrize(
    "code",
    [
        "np.zeros(2, dtype=np.bool), np.float32",
        "torch.float, x.int, x.product",
        "def f(np):\n    return np.float",
        "np.float = float",
        "area = np.trapezoid if hasattr(np, 'trapezoid') else np.trapz",
        "try:\n    kind = np.float_\nexcept AttributeError:\n    kind = float",
        "np.array(x, copy=True), np.array(x, copy=None), x.astype(int, copy=False)",
        "np.stack([x for x in y]), np.stack([a, b]), torch.stack(x for x in y), np.sum([x for x in y])",
        "np.fromstring(text, sep=' '), np.linspace(0.0, 1.0, len(a))",
        "tree.tostring(root), np.ptp(a), a.dtype.newbyteorder('<')",
        "class Board:\n    def tostring(self): ...\ndef key(board):\n    return board.tostring()",
        "resize(a, interpolation=2)",
        "float(np.zeros(3).sum()), float(np.zeros(3)[0]), float(x), float(torch.zeros(1))",
        "b = np.zeros((3, 2))\nb[0] = np.ones(2)",
        "b = np.zeros(3, dtype=object)\nb[0] = np.ones(2)",
        "np.array([(1, 2.0), (3, 4.0)]), np.array([np.zeros(2), np.ones(2)]), np.array([x, 1])",
        "np.array([(np.zeros(2), 1)], dtype=object)",
        "np.zeros(2, np.uint8) / 300, np.zeros(2, np.uint8) + 1, np.ones(2, np.float32) * 0.5",
    ],
)
def test_look_alikes_stay(snippet, code):
    snippet.stays(code)


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("np.cast['f'](x)", "np.asarray(x, dtype=t)"),
        ("np.asfarray(x, dtype='f')", "np.asarray"),
        ("f = np.asscalar", ".item()"),
        ("np.zeros(2).itemset(0, 1)", "a[index] = value"),
        ("np.histogram(x, normed=True)", "density="),
        ("np.zeros(2, np.uint8) * 300", "astype(int)"),
        ("from numpy.lib.function_base import _quantile", "in numpy itself"),
    ],
)
def test_reported(snippet, code, advice):
    snippet.stays(code, ["manual"])
    assert advice in snippet.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("isinstance(x, (np.bool, str))", "isinstance(x, (bool, str))"),
        ("np.array(x, copy=flag)", "np.array(x, copy=flag or None)"),
        ("np.uint8(200) + 100", "np.int64(np.uint8(200)) + 100"),
        ("t = 0.0\nt += np.float32(x.size).sum()", "t = 0.0\nt += np.float64(np.float32(x.size).sum())"),
    ],
)
def test_what_numpy_2_also_takes_depends_on_the_source(snippet, before, after):
    snippet.may_become(before, after)
    snippet.becomes(before, after, **OLD)
    snippet.stays(before, source=["numpy==2.1"])


def test_the_target_decides_what_is_gone(snippet):
    code = "np.Inf, np.array(x, copy=False), np.zeros(2, "
    snippet.becomes(f"{code}np.bool)", f"{code}bool)", target=["numpy==1.26"])


def test_a_method_of_an_unknown_object_is_a_guess(snippet):
    snippet.may_become("frame.tostring()", "frame.tobytes()")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from numpy import Inf, zeros\nzeros(1) + Inf\n", "from numpy import inf, zeros\nzeros(1) + inf\n"),
        ("from numpy import float, zeros\nzeros(1, float)\n", "from numpy import zeros\nzeros(1, float)\n"),
        ("from numpy import int as i, ones\nones(1, i)\n", "from numpy import ones\nones(1, int)\n"),
        ("from numpy import asscalar, ones\nasscalar(ones(1))\n", "from numpy import ones\nones(1).item()\n"),
        ("from numpy import math\nmath.pi\n", "import math\nmath.pi\n"),
        ("from numpy import *\nzeros(1) + Inf\n", "from numpy import *\nzeros(1) + inf\n"),
        ("from numpy import *\ninf = Inf\n", "import numpy\nfrom numpy import *\ninf = numpy.inf\n"),
        ("from numpy import *\nx = NINF\n", "import numpy as _np\nfrom numpy import *\nx = -_np.inf\n"),
        ("import numpy as np\nimport os\nx = np.float(1)\n", "import os\nx = float(1)\n"),
        ("import numpy\nx = numpy.NINF\n", "import numpy\nx = -numpy.inf\n"),
    ],
)
def test_imports(project, before, after):
    project.rewrites(before, after)


def test_a_name_that_another_module_takes_stays(project):
    project.migrate({"main.py": "from numpy import Inf\n", "other.py": "from main import Inf\n"})
    assert project.read() == "from numpy import inf as Inf\n"


def test_a_module_of_the_project_is_not_numpy(project):
    project.leaves({"numpy.py": "Inf = 1\n", "main.py": "import numpy as np\nnp.Inf\n"})


def test_transitions_from_an_env_may_be_ragged(snippet):
    code = """
        memory = []
        state, reward, done, _ = env.step(0)
        memory.append((state, reward))
        batch = np.array([memory[i] for i in chosen]{})
        """
    snippet.may_become(code.format(""), code.format(", dtype=object"))


ROWS = """
    memory = []
    seen, reward, done, _ = env.step(0)
    state = {}
    memory.append([state, reward])
    batch = np.array(memory{})
    """


@pytest.mark.parametrize("state", ["scale(seen)", "(seen - mean) / spread"])
def test_so_may_those_with_a_changed_observation(snippet, state):
    snippet.may_become(ROWS.format(state, ""), ROWS.format(state, ", dtype=object"))


@pytest.mark.parametrize("state", ["float(scale(seen))", "seen[0]", "scale(reward)"])
def test_a_row_of_numbers_beside_a_reward_stays(snippet, state):
    snippet.stays(ROWS.format(state, ""))


def test_a_tensor_of_unknown_rank_gives_its_number(project):
    code = "import numpy, torch\n\ndef act(policy, x):\n    a = policy(x)[0].numpy()\n    return int(a{}), int(x)\n"
    project.rewrites(code.format(""), code.format(".item()"), select=["numpy-item"], **OLD)


STORE = """
import numpy as np

def returns(net, x, steps, other):
    rewards, total = [], {}
    out = {}
    for t in reversed(range(len(rewards))):
        total = total * 0.9 + rewards[t]
        {}
"""
VALUE, ROW = "net(x).data.numpy()[0]", "np.zeros_like(rewards)"


@pytest.mark.parametrize(
    ("array", "store"),
    [
        (ROW, "out[t{}] = total"),
        (ROW, "out[t{}] = last = -total"),
        ("np.zeros(len(steps))", "out[t{}] = total"),
        ("np.zeros((4, 2))", "out[0, 1{}] = total"),
    ],
)
def test_a_value_of_unknown_rank_is_stored_through_a_view(project, array, store):
    code = STORE.format(VALUE, array, store)
    project.rewrites(code.format(""), code.format(", ..."), select=["numpy-item"], **OLD)


@pytest.mark.parametrize("store", ["out[len(steps)] += total", "out[(t)] = total"])
def test_a_store_that_no_view_serves_is_reported(project, store):
    code = STORE.format(VALUE, ROW, store)
    assert project.rewrites(code, code, select=["numpy-item"], **OLD).left == [(8, "numpy-item", "manual")]


@pytest.mark.parametrize(
    ("value", "array", "index"),
    [
        ("net(x).item()", ROW, "t"),
        ("net(x).sum().numpy().sum()", ROW, "t"),
        ("other", ROW, "t"),
        (VALUE, ROW, "other"),
        (VALUE, ROW, "t:"),
        (VALUE, "np.zeros_like(rewards, dtype=object)", "t"),
        (VALUE, "np.zeros_like(other)", "t"),
        (VALUE, "np.zeros((4, 2))", "t"),
        (VALUE, "[0] * 4", "t"),
    ],
)
def test_other_stores_are_left(project, value, array, index):
    project.leaves(STORE.format(value, array, f"out[{index}] = total"), select=["numpy-item"], **OLD)


TABLE = """
import numpy as np

class Scale:
    def __init__(self, size):
        self.spread = np.ones(size)

    def __call__(self, x):
        return {}

def log(size, row, x):
    table = None
    table = {}
    for t in range(4):
        table{} = Scale(size)(x)
"""
SCALED, GRID = "x / np.sqrt(self.spread)", "np.zeros((2, 4))"


@pytest.mark.parametrize(
    ("table", "index"),
    [
        (GRID, "[row][t{}]"),
        (GRID, "[row, t{}]"),
        (f"{{{{'r': {GRID}}}}}", "['r'][row][t{}]"),
        (f"dict(r={GRID})", "['r'][row, t{}]"),
    ],
)
def test_what_is_computed_from_an_array_is_stored_through_a_view(project, table, index):
    code = TABLE.format(SCALED, table, index)
    project.rewrites(code.format(""), code.format(", ..."), select=["numpy-item"], **OLD)


@pytest.mark.parametrize(
    ("value", "table", "index"),
    [
        ("x / self.spread[0]", GRID, "[row][t]"),
        ("x / self.spread.sum()", GRID, "[row][t]"),
        (SCALED, GRID, "[t]"),
        (SCALED, GRID, "[t][row]"),
        (SCALED, GRID, "[t, row]"),
        (SCALED, GRID, "[:][t]"),
        (SCALED, "np.zeros((2, 4), dtype=object)", "[row][t]"),
        (SCALED, f"{{'r': [[0]], 's': {GRID}}}", "['r'][row][t]"),
        (SCALED, f"{GRID} if size else row", "[row][t]"),
    ],
)
def test_a_number_or_a_row_is_stored_as_it_was(project, value, table, index):
    project.leaves(TABLE.format(value, table, index), select=["numpy-item"], **OLD)


def test_a_stub_stands_for_the_methods_of_its_subclasses(project):
    code = """
        import numpy as np

        class Agent:
            def value(self):
                pass

            def returns(self):
                out = np.zeros(3)
                out[0{}] = self.value()

        class Critic(Agent):
            def value(self):
                return self.net().numpy()[0]
        """
    project.rewrites(code.format(""), code.format(", ..."), select=["numpy-item"], **OLD)


RAM = "ram, weights = np.zeros(2, np.uint8), np.ones(2, np.float32)\n"


@pytest.mark.parametrize(
    "code",
    [
        "ram + ram[0] * 2",
        "score = ram[0] * 10\nunknown * (score + 1)",
        "state.score = ram[0] * 10\nnp.minimum(weights, state.score)",
        "last = ram[1] if x else 0\nram[0] - last",
    ],
)
def test_a_scalar_is_not_widened_where_that_may_widen_something_else(snippet, code):
    snippet.stays(RAM + code, ["unsafe"], **OLD)


def test_bytes_that_wrapped_around_still_do(snippet):
    snippet.stays(RAM + "ram[0] += 100\nram[0] + ram[1], ram[0] / 255, ram + 1", **OLD)


@pytest.mark.parametrize(
    "code",
    [
        "o, rewards, d, i = envs.step(a)\nnp.array([rewards, np.zeros(2)])",
        "def pack(x):\n    return np.array(x)\npack([np.zeros(2), 1]), pack(np.ones(2))",
        "row = [np.zeros(2), 1.0]\nrow[0] = 0.0\nnp.array(row)",
    ],
)
def test_rows_that_may_be_even_keep_their_dtype(snippet, code):
    snippet.stays(code, ["unsafe"])


def test_a_text_has_no_buffer(snippet):
    snippet.stays("np.fromstring('ab', 'u1')", ["manual"])


def test_a_test_for_floats_keeps_the_meaning_of_its_release(snippet):
    code = "np.issubdtype(t, {})"
    snippet.becomes(code.format("np.float"), code.format("np.floating"), source=["numpy==1.16"])
    snippet.becomes(code.format("np.float"), code.format("float"), **OLD)


def test_a_tensor_is_not_stored_through_a_view(snippet):
    snippet.stays("b = np.zeros(2)\nb[0] = torch.ones(1) * net().numpy()[0]", **OLD)
