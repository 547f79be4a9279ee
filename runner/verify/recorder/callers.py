"""Who asks for a draw or a seed, and in the course of what."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder import helpers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

RL_LIBRARIES = ("gym", "gymnasium", "tensordict", "torchrl")
# These draw what their caller asks for.
_PASSING = ("numpy", "rl_migrate", "scipy", "torch", __name__.partition(".")[0])
_INITIALIZERS = ("reset_parameters", "initialize_parameters")
# Each release tries envs and policies out in its own way: in these checks, and in these constructors.
_CHECKS = ("auto_specs_", "check_env", "check_env_specs", "fake_tensordict", *helpers.CHECKS)
_TRIALS = frozenset((*_CHECKS, "__init__", "make"))
_ENV_MODULES = ("gym.", "gymnasium.", "torchrl.envs.", "rl_migrate.shims.gym.")
_roles: dict[str, str] = {}


def role_of(frame: FrameType) -> str:
    """Either "own", the name of a library, or nothing for a frame that only passes a call on."""
    file = frame.f_code.co_filename
    if file not in _roles:
        package = places.package_of(frame)
        is_passing = package in _PASSING or places.origin(file)[0] == "standard"
        role = "" if is_passing else "gym" if package == "gymnasium" else package
        _roles[file] = "own" if places.is_own(frame) else role
    return _roles[file]


def is_seeding_a_space(frame: FrameType | None) -> bool:
    """The frame or its caller runs a copied helper that does what gym's `Space.seed` did by itself."""
    frames = (frame, frame.f_back) if frame else ()
    return any(each and each.f_code.co_name.strip("_") in ("seed_space", "seed_parts") for each in frames)


class Caller:
    def __init__(self, frame: FrameType | None) -> None:
        self.role = self.function = self.own_function = ""
        """Of the innermost frame that has a role, and of the innermost one in the tree."""
        self.line: tuple[str, int] | None = None
        self.sets_weights = False
        self.trial = ""
        """Inside a library's "check", or its constructor of an "env" or a "collector"."""
        self.is_direct = True
        """No library but gym lies between the script and this call."""
        self.entry = ""
        """The function of TorchRL that the script called."""
        self.is_seeding = False
        """It is inside a library's `set_seed`."""
        self.is_collecting = False
        """It is inside one of TorchRL's collectors."""
        while frame is not None:
            code = frame.f_code
            role = _roles.get(code.co_filename)
            role = role_of(frame) if role is None else role
            if role == "own" and helpers.helper_of(frame):
                role, self.trial = "torchrl", "check" if helpers.helper_of(frame) in _CHECKS else self.trial
            elif role == "own" and code.co_name == "seed_space":
                role = "gym"
            if not self.role:
                self.role, self.function = role, code.co_name
                if code.co_name in _INITIALIZERS or frame.f_globals.get("__name__") == "torch.nn.init":
                    self.sets_weights = True
            if role == "own":
                if self.line is None:
                    self.line = places.origin(code.co_filename)[1], frame.f_lineno or 0
                    self.own_function = code.co_name
            else:
                self.is_direct = self.is_direct and role in ("", "gym")
                self.is_seeding = self.is_seeding or code.co_name == "set_seed"
                if role == "torchrl" and self.line is None:
                    self.entry = code.co_name
                if role == "torchrl" and places.module_of(frame).startswith("torchrl.collectors"):
                    self.is_collecting = True
                if code.co_name in _TRIALS:
                    self._note_trial(code.co_name, places.module_of(frame))
            frame = frame.f_back

    def _note_trial(self, function: str, module: str) -> None:
        if function in _CHECKS:
            self.trial = "check"
        elif module.startswith(_ENV_MODULES) and self.trial != "check":
            self.trial = "env"
        elif module.startswith("torchrl.collectors"):
            self.trial = self.trial or "collector"
