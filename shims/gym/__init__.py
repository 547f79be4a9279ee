"""gym as an old release had it, on gymnasium. `docs/gym-shim.md` describes it."""

import sys
from typing import TYPE_CHECKING, Any

from rl_migrate.shims.gym._adapters import from_gymnasium, to_gymnasium
from rl_migrate.shims.gym._tree import Tree as _Tree

__all__ = [
    "ActionWrapper",
    "Env",
    "ObservationWrapper",
    "RewardWrapper",
    "Space",
    "Wrapper",
    "from_gymnasium",
    "make",
    "register",
    "spec",
    "to_gymnasium",
]

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


_modules = _Tree(sys.modules[__name__])
sys.modules.update(_modules.submodules(of_any_release=True))
