"""The edits that keep what torch 1.1 and numpy 1.16 computed. The sweep compares their results with those releases."""

import pytest

OLD = {"source": ["torch==1.1", "numpy==1.16"]}
NEW = {"source": ["torch==2.8", "numpy==2.3"]}
HEAD = """\
steps, values, ended = torch.LongTensor([7, -7]), torch.zeros(2), torch.ByteTensor([0, 1])
state, frame = np.zeros(2, dtype=np.float32), np.zeros(2, dtype=np.uint8)
"""
SILENT = {
    "steps // 2": 'torch.div(steps, 2, rounding_mode="trunc")',
    "(steps + 1) // (2)": 'torch.div((steps + 1), (2), rounding_mode="trunc")',
    "steps.floor_divide(2)": 'steps.div(2, rounding_mode="trunc")',
    "steps / 2.0": 'steps.div(2, rounding_mode="trunc")',
    "steps * 2.0": "steps * 2",
    "steps + 1.5": "steps + int(1.5)",
    "steps >= 1.5": "steps >= int(1.5)",
    "steps.clamp(max=2.5)": "steps.clamp(max=int(2.5))",
    "torch.full((2,), 1)": "torch.full((2,), 1.0)",
    "torch.full((2,), x)": "torch.full((2,), float(x))",
    "torch.tensor([np.sqrt(2), 1])": "torch.tensor([np.sqrt(2), 1], dtype=torch.float32)",
    "norm = nn.utils.clip_grad_norm_(x, 1)": "norm = float(nn.utils.clip_grad_norm_(x, 1))",
    "np.linalg.lstsq(x, y)": "np.linalg.lstsq(x, y, rcond=-1)",
    "sum(frame)": "sum(frame, np.int64(0))",
    "sum([state[0], state[1]])": "sum([state[0], state[1]], np.float64(0))",
    "np.maximum(state, np.sqrt(2))": "np.maximum(state, float(np.sqrt(2)))",
    "np.zeros((2, 2))[[[0], [1]]]": "np.zeros((2, 2))[tuple([[0], [1]])]",
    "torch.distributions.Normal(x, y)": "torch.distributions.Normal(x, y, validate_args=False)",
    "values[:-1] = values[1:]": "values[:-1] = values[1:].clone()",
    "values[:-1].copy_(values[1:])": "values[:-1].copy_(values[1:].clone())",
    "(x.permute(1, 0) / 255).view(2, -1)": "(x.permute(1, 0) / 255).reshape(2, -1)",
}
LOUD = {
    "values[ended] = 0.0": "values[ended.bool()] = 0.0",
    "x[:, ended] += 1": "x[:, ended.bool()] += 1",
    "values[frame] = 0.0": "values[frame.astype(bool)] = 0.0",
    "-(values > 0)": "-((values > 0).byte())",
    "(values > 0).argmax()": "((values > 0).byte()).argmax()",
    "torch.linspace(0, 1)": "torch.linspace(0, 1, steps=100)",
    "torch.optim.Adam(x, betas=(0, 0.9))": "torch.optim.Adam(x, betas=(0.0, 0.9))",
    "values.sum().backward(torch.ones(1))": "values.sum().backward(torch.ones(1).squeeze())",
    "values.scatter_(0, steps, values.sum())": "values.scatter_(0, steps, values.sum().item())",
    "np.array([np.ones(1), 2.0], dtype=np.float32)": "np.array([np.ones(1).item(), 2.0], dtype=np.float32)",
    '"%s %.2f%%" % (state, state)': '"%s %.2f%%" % (state, state.item())',
    "import math\nmath.pow(state, 2)": "import math\nmath.pow(state.item(), 2)",
    "torch.FloatTensor([1.0, state])": "torch.FloatTensor([1.0, state.item()])",
    "state[:] = [frame, 1.0]": "state[:] = [frame.item(), 1.0]",
    "[5, 6][state[0] > 0]": "[5, 6][int(state[0] > 0)]",
    "iter(torch.utils.data.DataLoader(x)).next()": "next(iter(torch.utils.data.DataLoader(x)))",
    "torch.ByteTensor([state[0] > 0, True])": "torch.ByteTensor(np.array([state[0] > 0, True]))",
    "random.seed(np.int64(3))": "random.seed(int(np.int64(3)))",
}
EDITS = SILENT | LOUD


@pytest.mark.parametrize("code", EDITS)
def test_old_code_keeps_its_result(snippet, code):
    snippet.becomes(HEAD + code, HEAD + EDITS[code], **OLD)
    snippet.stays(HEAD + EDITS[code], **OLD)


@pytest.mark.parametrize("options", [NEW, {}], ids=["new", "undated"])
def test_code_that_may_be_new_is_left_alone(snippet, options):
    snippet.stays(HEAD + "\n".join(code for code in SILENT if "/ 2.0" not in code), **options)


@pytest.mark.parametrize(
    "code",
    [
        "7 // 2, frame // 2, values * 0.5, steps * 2, steps * values",
        "torch.full((2,), 0.5), torch.full((2,), 1, dtype=torch.long), torch.tensor(np.zeros(2)), torch.tensor([1.5])",
        "nn.utils.clip_grad_norm_(x, 1)",
        "sum([1.5, 2.5]), sum(np.zeros((2, 2), dtype=np.uint8)), np.maximum(state, 0.5), np.zeros((2, 2))[[0, 1]]",
        "values[steps] = 0.0\nvalues[values > 0] = 0.0\nstate[ended] = 0.0\nstate[frame] = 0.0\nvalues[ended]",
        "values[ended.long()] = 0.0",
        "flat = values.t().clone().view(-1)\nflat[0] = 1",
        "torch.FloatTensor([state, state]), '%s' % state, state[state[0] > 0], np.linalg.lstsq(x, y, None)",
        "state[:-1] = state[1:]\nvalues[:1] = values[:1]\nvalues[:-1] = steps[1:]",
        "x.permute(1, 0).contiguous().view(-1), values.view(1, -1), state.transpose().view(np.int32)",
        "torch.distributions.Normal(x, y, True), torch.distributions.Normal(x, y, validate_args=True)",
        "torch.distributions.Distribution.set_default_validate_args(False)\ntorch.distributions.Normal(x, y)",
        "np.array([np.ones(1), 2.0], dtype=object), np.array([np.ones(2), np.ones(2)], dtype=np.float32)",
        "torch.optim.Adam(x), torch.linspace(0, 1, 5), random.seed(3)",
    ],
)
def test_look_alikes_stay(snippet, code):
    snippet.stays(HEAD + code, **OLD)


def test_a_single_value_of_a_plain_tensor_was_a_python_number(snippet):
    snippet.stays(HEAD + "100.0 * steps.sum(), steps[0] // 2, steps.sum() / 2.0", source=["torch==0.3.1"])


def test_a_subclass_of_a_distribution_is_served_once(snippet):
    code = """
        class Fixed(torch.distributions.Categorical):
            pass
        class Unit(torch.distributions.Normal):
            def __init__(self, mean):
                super().__init__(mean, 1.0{0})
        Choice = torch.distributions.Categorical
        Fixed(x{0}), Unit(x), Choice(logits=x{0})
    """
    snippet.becomes(code.format(""), code.format(", validate_args=False"), **OLD)


def test_the_view_behind_a_convolution_matters_only_beside_a_permutation(snippet):
    code = """
        class Net(nn.Module):
            def __init__(self):
                self.body = nn.Sequential(nn.Conv2d(3, 2, 2), nn.ReLU())
            def forward(self, x):
                x = torch.relu(self.body(x))
                return x.{}(x.size(0), -1)
    """
    snippet.stays(code.format("view"), **OLD)
    code += "    frame = np.transpose(frame, (2, 0, 1))"
    snippet.becomes(code.format("view"), code.format("reshape"), **OLD)


def test_an_optimizer_over_two_networks_keeps_moving_the_idle_one(snippet):
    code = "optimizer = torch.optim.Adam([*a.parameters(), *b.parameters()])\noptimizer.zero_grad({})"
    snippet.becomes(code.format(""), code.format("set_to_none=False"), source=["torch==1.13"])


@pytest.mark.parametrize("code", ["rows = values.expand(2, 2)\nrows.add_(1)", "hits = values > 0\nhits += values > 1"])
def test_what_no_edit_keeps_is_reported(snippet, code):
    snippet.stays(HEAD + code, ["manual"], **OLD)


@pytest.mark.parametrize(("call", "left"), [("Own()(x)", ["manual"]), ("Own.apply(x)", []), ("Own().apply(x)", [])])
def test_a_function_that_is_called_as_an_object_is_reported(snippet, call, left):
    snippet.stays(f"class Own(torch.autograd.Function):\n    def forward(self, x):\n        return x\n{call}", left)


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("x[torch.ByteTensor(y).to(device)] = 0.0", "x[as_mask(torch.ByteTensor(y).to(device))] = 0.0"),
        ("torch.optim.Adam(x, eps=1e-3)", "OldEpsAdam(x, eps=1e-3)"),
        ("torch.nn.BatchNorm2d(4)", "with_uniform_weight(torch.nn.BatchNorm2d(4))"),
    ],
)
def test_a_helper_is_copied_once(project, code, written):
    project.migrate(f"import torch\n\n{code}\n", select=["torch"], **OLD)
    text = project.read()
    assert text.endswith(f"\n{written}\n")
    project.migrate(text, select=["torch"], **OLD)
    assert project.read() == text


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("x[y] = 0.0", "torch-masks"),
        ("x // 2", "torch-division"),
        ("x * 0.5", "torch-promotion"),
        ("torch.tensor([x])", "torch-promotion"),
        ("x[:-1] = x[1:]", "torch-memory"),
        ("x.weight[0].fill_(1)", "torch-memory"),
        ("x.argmax(1)", "torch-results"),
        ("torch.manual_seed(0); x.multinomial(1)", "torch-results"),
        ("torch.optim.Adam(x)", "torch-adam"),
        ("x.zero_grad()", "torch-optimizer"),
        ("x.backward()", "torch-step-order"),
        ("x * 0.1", "numpy-promotion"),
        ("sum(x)", "numpy-promotion"),
        ("np.clip(x, y, z)", "numpy-promotion"),
        ("np.argsort(x)", "numpy-results"),
        ("torch.ByteTensor(x)", "numpy-arguments"),
    ],
)
def test_what_only_a_run_shows_is_unchecked(snippet, code, rule):
    snippet.stays(code, **OLD)
    assert rule in {each.rule for each in snippet.project.report.unchecked}
    snippet.stays(code, **NEW)
    assert rule not in {each.rule for each in snippet.project.report.unchecked}


def test_a_reduction_is_unchecked_before_it_dropped_its_dimension(snippet):
    snippet.stays("x.sum(1)\nx.sum(1, keepdim=True)", source=["torch==0.1.12"])
    assert [each.rule for each in snippet.project.report.unchecked] == ["torch-results"]
