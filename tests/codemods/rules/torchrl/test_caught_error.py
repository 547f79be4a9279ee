import pytest

HEAD = "import contextlib, pytest, torch\nfrom torchrl import data, modules\nspec = data.CompositeSpec()\n"
RULE = "torchrl-caught-error"
FORMS = ["try:\n    {call}\nexcept (KeyError, {error}):\n    pass\n", "with pytest.raises({error}):\n    {call}\n"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("call", "error", "last", "first_new"),
    [
        ("spec['a'].to_numpy(value)", "AssertionError", "0.1.1", "0.2"),
        ("torch.stack([spec, spec]).to_numpy(value)", "AssertionError", "0.1.1", "0.2"),
        ("spec.to(wanted)", "ValueError", "0.7", "0.8"),
        ("modules.AdditiveGaussianModule(maybe)", "RuntimeError", "0.10", "0.11"),
    ],
)
def test_a_call_is_reported_where_its_old_error_is_caught(project, form, call, error, last, first_new):
    code = HEAD + form.format(call=call, error=error)
    assert project.rewrites(code, code, select=[RULE], source=f"torchrl=={last}").left == [(5, RULE, "manual")]
    project.leaves(code, select=[RULE], source=f"torchrl=={first_new}")
    project.leaves(code.replace(error, "OSError"), select=[RULE], source=f"torchrl=={last}")


@pytest.mark.parametrize(
    "code",
    [
        "with contextlib.suppress(AssertionError):\n    spec.to_numpy(value, safe=True)\n",
        "try:\n    pass\nexcept ValueError:\n    spec.to(wanted)\n",
        "if spec.to(wanted):\n    raise ValueError(spec.to(wanted))\n",
    ],
)
def test_other_calls_are_left(project, code):
    project.leaves(HEAD + code, select=[RULE], source="torchrl==0.1.1")
