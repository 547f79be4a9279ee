import pytest


@pytest.mark.parametrize(
    ("code", "bound"),
    [
        ("np.percentile(x, 5, interpolation='lower')", "numpy>=1.22"),
        ("np.trapz(x)", "numpy>=2.0"),
        ("np.array(x, copy=False, ndmin=2)", "numpy>=2.0"),
        ("np.reshape(x, order=o, newshape=s)", "numpy>=2.1"),
        ("np.reshape(x, newshape=s), np.Inf, np.array(x, copy=False), np.uint8(1) + 1", None),
        ("x.masked_fill(y.byte(), 0)", "torch>=1.2"),
        ("o.zero_grad()\na._grad = b.grad", "torch>=1.7"),
        ("a, b = x.chunk(2)\na.mul_(2).sum().backward()", "torch>=1.7"),
        ("x.long() / 2", "torch>=1.8"),
        ("torch.matrix_rank(a), torch.symeig(a), torch.solve(b, a)[0]", "torch>=1.8"),
        ("torch.solve(f(), g())[0]", "torch>=1.13"),
        ("torch.load(path).eval()", "torch>=1.13"),
        ("torch.save({'best': np.zeros(1)}, path), torch.load(path)['best']", "torch>=2.6"),
    ],
)
def test_a_fix_names_the_release_that_it_needs(project, code, bound):
    options = {"source": ["numpy==1.16", "torch==1.1"], "select": ["numpy", "torch"]}
    findings = project.migrate(f"import numpy as np\nimport torch\n{code}\n", **options).report.findings
    assert {each.requires for each in findings} == {(bound,) if bound else ()}
