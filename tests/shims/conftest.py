import runpy
import sys
import textwrap
import warnings
from types import SimpleNamespace

import pytest

from rl_migrate import shims


@pytest.fixture
def old_code(tmp_path, monkeypatch):
    """Runs a text as the main.py of a project that installs the shims, and gives its globals.

    The shims stay installed until the test ends. The test itself lies outside the project, so it is modern code.
    `.warnings` holds the line, class and text of each warning of theirs.
    """
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.syspath_prepend(root)

    def run(code, *, pins="", files=None, **options):
        for name, text in {"requirements.txt": pins, **(files or {})}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(textwrap.dedent(text))
        start = f"from rl_migrate import shims; shims.install(**{options!r})"
        (root / "main.py").write_text(start + textwrap.dedent(code))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            names = runpy.run_path(str(root / "main.py"), run_name="old_main")
        ours = [each for each in caught if issubclass(each.category, shims.ShimWarning | shims.MeaningWarning)]
        return SimpleNamespace(
            **{**names, "warnings": [(each.lineno, each.category, str(each.message)) for each in ours]}
        )

    yield run
    shims.uninstall()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
