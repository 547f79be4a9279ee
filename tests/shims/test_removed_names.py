"""A name that is gone raises where it is used."""

import pytest

from rl_migrate.compat import has_version

pytestmark = [pytest.mark.stack, pytest.mark.newest]

pytest.importorskip("torchrl")
if not has_version("torchrl", "0.8"):
    pytest.skip("the shims are for torchrl 0.8 and later", allow_module_level=True)

IMPORT = "\nfrom torchrl.modules import LSTMNet\n"


@pytest.mark.parametrize(
    "use",
    [
        "LSTMNet(3)",
        "class Net(LSTMNet): pass",
        "LSTMNet.forward",
        "LSTMNet.forward = None",
        "isinstance(3, LSTMNet)",
        "assert LSTMNet",
        "LSTMNet == 3",
        "f'{LSTMNet!s}'",
    ],
)
def test_a_use_raises_with_the_advice(old_code, use):
    got = old_code(f"{IMPORT}def use():\n    {use}")
    with pytest.raises((ImportError, AttributeError), match=r"LSTMNet went in torchrl .*LSTMModule"):
        got.use()


def test_private_names_and_those_of_a_gone_module_import_and_may_annotate(old_code):
    got = old_code("""
        from typing import Optional
        from tensordict.metatensor import MetaTensor
        from torchrl.objectives.value.advantages import _call_value_nets
        def use(a: Optional[MetaTensor], b: MetaTensor | None):
            _call_value_nets()
    """)
    with pytest.raises(ImportError, match="_call_value_nets went in torchrl"):
        got.use(None, None)


def test_code_that_tries_the_name_out_finds_it_absent(old_code):
    got = old_code(
        """
        import contextlib
        import torchrl.modules
        found = [hasattr(torchrl.modules, "LSTMNet")]
        try:
            from torchrl.modules import LSTMNet
            found.append("try")
        except Exception:
            pass
        with contextlib.suppress(ImportError):
            from torchrl.modules import LSTMNet
            found.append("suppress")
        try:
            import old_backend
            found.append("module")
        except ImportError:
            pass
        try:
            import old_backend
        except Exception:
            found.append("a wide handler")
        """,
        files={"old_backend.py": IMPORT},
    )
    assert got.found == [False]


def test_a_name_that_never_was_fails_to_import(old_code):
    with pytest.raises(ImportError, match="LSTMNett"):
        old_code("\nfrom torchrl.modules import LSTMNett")
