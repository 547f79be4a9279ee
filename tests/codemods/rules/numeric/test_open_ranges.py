"""Code whose declared range includes the target may have been written for it."""

import pytest

HEAD = "import numpy as np\nimport torch\n"
RULES = {"select": ["numpy", "torch"]}


@pytest.fixture(params=["", "numpy>=1.19\ntorch>=1.4\n"])
def migrated(project, request):
    return lambda code: project.migrate({"main.py": HEAD + code, "requirements.txt": request.param}, **RULES).report


@pytest.mark.parametrize(
    "code",
    [
        "float(loss.detach().numpy())",
        "out = np.zeros(3)\nout[0] = net(x).numpy()[0]",
        "torch.load(path)['model'], torch.load(path, **options)",
        "torch.save({k: v.state_dict() for k, v in nets.items()}, f)\ntorch.load(f)['q']",
        "torch.serialization.add_safe_globals(kinds)\ntorch.save(np.zeros(2), f)\ntorch.load(f)",
        "np.array(np.zeros(2), copy=False)",
        "try:\n    np.array(x, copy=False)\nexcept ValueError:\n    pass",
        "def __array__(self, dtype=None, copy=None):\n    return np.array(self.rows, copy=copy)",
        "a = torch.rand(2)\n(a > 0) + (a > 1)",
    ],
)
def test_what_works_today_gets_no_finding(migrated, code):
    assert migrated(code).findings == ()


@pytest.mark.parametrize(
    "code",
    [
        "np.uint8(200) + 100",
        "np.ones(2, np.float32) / np.sqrt(2)",
        "torch.arange(4) / 2",
        "optimizer.zero_grad()\nshared.grad = local.grad",
        "a, b = x.chunk(2)\na.mul_(2).sum().backward()",
        "torch.save(np.zeros(2), a)\ntorch.save(torch.ones(2), b)\ntorch.load(b)",
    ],
)
def test_a_silent_change_is_only_offered(migrated, code):
    report = migrated(code)
    assert report.changes == ()
    assert [each.kind for each in report.findings] == ["unsafe"]


@pytest.mark.parametrize("value", ["np.float64(1)", "parser.parse_args()"])
def test_a_checkpoint_that_is_shown_to_fail_is_mended(migrated, value):
    report = migrated(f"torch.save({{'best': {value}}}, path)\ntorch.load(path)['best']")
    assert [each.kind for each in report.findings] == ["fix"]


@pytest.mark.parametrize("pin", ["gym==0.21.0", "gymnasium==0.29.1", "torch==1.13.1"])
def test_another_pin_dates_the_code(project, pin):
    project.migrate({"main.py": f"{HEAD}int(action.numpy())\n", "requirements.txt": pin}, **RULES)
    assert project.read() == f"{HEAD}int(action)\n"


@pytest.mark.parametrize("code", ["torch.ones(3).data[0]", "y = net(Variable(x, volatile=True))"])
def test_variable_beside_later_names_proves_nothing(snippet, code):
    snippet.stays(f"torch.device('cpu')\n{code}", ["unsafe"])
