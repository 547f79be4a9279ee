"""Stands in for what needs a browser in a notebook. The limits of notebook_kernel.py hold for this code too."""

from __future__ import annotations

import importlib
import os
import re
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_CLASSES = "Audio FileLink HTML IFrame Image JSON Javascript Latex Markdown Math Pretty SVG Video YouTubeVideo"
_DISPLAY_MODULES = ("IPython.display", "IPython.core.display")


class _Shown:
    """Something for the browser, or the handle by which it is updated."""

    def __init__(self, data: object = None, *given: object, **named: object) -> None:
        self.data = data

    def update(self, *given: object, **named: object) -> None:
        pass

    display = update


def replace_front_end(code: str) -> dict[str, Any]:
    """Gives the names that a notebook has without an import."""
    os.environ["MPLBACKEND"] = "agg"  # In a notebook, `show` opens no window and does not wait.
    if "IPython" in code:
        try:
            modules = [importlib.import_module(name) for name in _DISPLAY_MODULES]
        except ImportError:
            modules = _stand_in_for_ipython()
        # Also where it is installed, so that a Python with IPython prints the same as one without.
        for module in modules:
            vars(module).update(display=_display, clear_output=_nothing, update_display=_nothing)
    if re.search(r"tqdm[._]notebook|\btnrange\b|tqdm import.*\bnotebook\b", code):
        with suppress(ImportError):
            plain = importlib.import_module("tqdm")
            vars(importlib.import_module("tqdm.notebook")).update(tqdm=plain.tqdm, trange=plain.trange)
            vars(sys.modules["tqdm.notebook"]).update(tqdm_notebook=plain.tqdm, tnrange=plain.trange)
            vars(plain).update(tqdm_notebook=plain.tqdm, tnrange=plain.trange)
    return {"display": _display}


def _display(*objects: object, display_id: object = None, **named: object) -> _Shown | None:
    for shown in objects:
        if not isinstance(shown, _Shown) and not type(shown).__module__.startswith(("IPython", "matplotlib", "PIL")):
            print(repr(shown))
    return _Shown() if display_id else None


def _nothing(*given: object, **named: object) -> None:
    pass


def _stand_in_for_ipython() -> list[ModuleType]:
    for name in ("IPython", "IPython.core", *_DISPLAY_MODULES):
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__path__=[], __spec__=ModuleSpec(name, None, is_package=True))
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], last, module)
    # Libraries ask these of an IPython that is loaded. Outside a shell the real one gives None too.
    vars(sys.modules["IPython"]).update(get_ipython=_nothing, version_info=(9, 0, 0, ""), __version__="9.0.0")
    modules = [sys.modules[name] for name in _DISPLAY_MODULES]
    for module in modules:
        vars(module).update(dict.fromkeys(_CLASSES.split(), _Shown), set_matplotlib_formats=_nothing)
    return modules
