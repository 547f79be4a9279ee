"""A `try` that holds one release's way, with another's in its handler."""

import pytest

NUMPY = "import numpy as np\n"
SAVES_AN_ARRAY = f"{NUMPY}import torch\ntorch.save(np.zeros(2), p)\n"
GYM = 'import gymnasium as gym\nenv = gym.make("CartPole-v1")\n'
OLD_GYM = GYM.replace("gymnasium as ", "")
NEW_SPEC, OLD_SPEC = "from torchrl.data import Composite", "from torchrl.data import CompositeSpec"
IS_VECTOR, WAS_VECTOR = (f"isinstance(env, gym.{each}.VectorEnv)" for each in ("vector", "experimental.vector"))


def attempt(head, body, error, handler):
    return f"{head}try:\n    {body}\nexcept {error}:\n    {handler}\n"


def test_the_fallback_for_an_older_numpy_is_left(project):
    call = 'middle = np.percentile([1, 2], 50, {}="lower")'
    code = attempt(NUMPY, call.format("method"), "TypeError", call.format("interpolation"))
    project.leaves({"requirements.txt": "numpy>=1.19\n", "main.py": code})


@pytest.mark.parametrize(
    "parts",
    [
        (NUMPY, "area = np.trapezoid(y)", "AttributeError", "area = np.trapz(y)"),
        (NUMPY, "area = np.trapz(y)", "", "area = np.trapezoid(y)"),
        (NUMPY, "np.quantile(a[:], q, method=how)", "TypeError", "np.quantile(a, q, interpolation=how)"),
        (NUMPY, "np.bool8", "AttributeError", "np.bool8 = np.bool_"),
        ("", "import numpy as np; np.bool8", "AttributeError", "np.bool8 = np.bool"),
        ("", "import numpy as np; rule = np.trapz", "AttributeError", "rule = np.trapezoid"),
        (NUMPY, "np.bool8", "AttributeError", "setattr(np, 'bool8', np.bool_)"),
        (f"{GYM}many = {IS_VECTOR}\n", f"many = many or {WAS_VECTOR}", "Exception", "print('failed')"),
        ("", "from numpy import trapezoid", "ImportError", "from numpy import trapz as trapezoid"),
        ("", f"{NEW_SPEC}; spec = Composite()", "ImportError", f"{OLD_SPEC}; spec = CompositeSpec()"),
        ("", f"{OLD_SPEC}; spec = CompositeSpec()", "ImportError", f"{NEW_SPEC}; spec = Composite()"),
        (SAVES_AN_ARRAY, "x = torch.load(p, weights_only=False)", "TypeError", "x = torch.load(p)"),
        ("import torch\n", "x = torch.linalg.solve(a, b)", "AttributeError", "x = torch.solve(b, a)[0]"),
        (GYM, "env.reset(seed=3)", "TypeError", "env.seed(3)"),
        (GYM, "env.seed(3)", "AttributeError", "env.reset(seed=3)"),
        (GYM, 'gym.make("Pendulum-v1")', "gym.error.Error", 'gym.make("Pendulum-v0")'),
        (GYM, "o, r, t, c, i = env.step(0)", "ValueError", "o, r, t, i = env.step(0)"),
        (NUMPY, "rule = np.trapezoid", "Exception", "rule = np.trapz"),
    ],
)
def test_a_fallback_is_left(project, parts):
    project.leaves(attempt(*parts))


def test_a_fallback_after_a_return_is_left(project):
    project.leaves("""
        import numpy as np
        def area(y):
            try:
                return np.trapezoid(y)
            except AttributeError:
                pass
            return np.trapz(y)
    """)


@pytest.mark.parametrize(
    ("parts", "gone"),
    [
        ((OLD_GYM, "env.seed(0)", "", "pass"), "env.seed"),
        ((OLD_GYM, "env.seed(0)", "AttributeError", "env.action_space.seed(0)"), "env.seed"),
        ((OLD_GYM, "env.seed(0)", "Exception", "env.reset()"), "env.seed"),
        ((GYM, "g = env.gravity", "AttributeError", "g = 9.8"), "env.gravity"),
        ((GYM, f"many = {WAS_VECTOR}", "Exception", "print('failed')"), "experimental"),
        ((f"{GYM}{IS_VECTOR.replace('env', 'other')}\n", f"many = {WAS_VECTOR}", "", "pass"), "experimental"),
        ((NUMPY, "np.bool8", "AttributeError", "raise SystemExit('numpy is too new')"), "bool8"),
        # On the target this would step twice.
        ((GYM, "o, r, d, i = env.step(0)", "ValueError", "o, r, d, c, i = env.step(0)"), "o, r, d, i"),
        (("", "import gym", "ImportError", "gym = None"), "import gym\n"),
        (("", OLD_SPEC, "ImportError", "raise"), f"{OLD_SPEC}\n"),
        (("", OLD_SPEC, "ImportError", "CompositeSpec = None"), f"{OLD_SPEC}\n"),
        ((NUMPY, "x = np.trapz(y) / n", "ZeroDivisionError", "x = np.trapezoid(y)"), "trapz"),
        ((NUMPY, "x = np.trapezoid(y) / n", "ZeroDivisionError", "x = np.trapz(y)"), "trapz"),
        ((NUMPY, "x = np.trapz(y)", "AttributeError", "x = np.nan"), "trapz"),
        ((NUMPY, "x = np.trapz(y)", "Exception", "x = np.trapz(y[1:])"), "trapz"),
        ((OLD_GYM, "env.step(0)", "Exception", "o, r, d, i = env.step(1)"), "o, r, d, i"),
        ((OLD_GYM, 'gym.make("FrozenLake-v0")', "Exception", 'gym.make("Acrobot-v1")'), "FrozenLake-v0"),
        ((NUMPY, "x = np.float(1)", "ImportError", "x = float(1)"), "np.float"),
        ((SAVES_AN_ARRAY, "torch.load(q, weights_only=False)", "Exception", "torch.load(p)"), "load(p)"),
        ((SAVES_AN_ARRAY, "torch.load(p, weights_only=True)", "Exception", "torch.load(p)"), "load(p)"),
        ((NUMPY, "import torch", "ImportError", "x = np.trapz(y)"), "trapz"),
        ((NUMPY, "for y in rows: np.trapz(y)", "Exception", "np.trapezoid(y)"), "trapz"),
        ((SAVES_AN_ARRAY, "torch.load(p)", "RuntimeError", "torch.load(p, map_location='cpu')"), "load(p)"),
    ],
)
def test_a_fault_in_a_try_is_mended(project, parts, gone):
    assert gone not in project.migrate(attempt(*parts)).read()
    assert project.report.changes
