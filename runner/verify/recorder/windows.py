"""Keeps the script's windows shut, and spares it the waits that are there for a watcher's eyes.

Drawing still takes place where it can, off the screen: it may use random numbers, and the script may read the pixels.
"""

from __future__ import annotations

import os
import sys

from rl_migrate.runner.verify.recorder.imports import found_by_others

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VARIABLES = {"MPLBACKEND": "agg", "SDL_AUDIODRIVER": "dummy", "SDL_VIDEODRIVER": "dummy"}
_FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")
_OPENCV_RESULTS = {
    **dict.fromkeys(("imshow", "namedWindow", "destroyWindow", "destroyAllWindows", "moveWindow", "resizeWindow")),
    **dict.fromkeys(("setMouseCallback", "setWindowProperty", "setWindowTitle", "startWindowThread")),
    **dict.fromkeys(("waitKey", "waitKeyEx", "pollKey"), -1),
    "getWindowProperty": 1.0,
}
_OLD_RENDERING = "gym.envs.classic_control.rendering"
_PYGAME_ENVS = {
    "box2d": ("bipedal_walker", "lunar_lander"),
    "classic_control": ("acrobot", "cartpole", "continuous_mountain_car", "mountain_car", "pendulum"),
    "toy_text": ("blackjack", "cliffwalking", "frozen_lake", "taxi"),
}


def _giving(result: object) -> Callable[..., Any]:
    def nothing(*given: object, **named: object) -> object:
        return result

    return nothing


def _file_backend(name: Any) -> Any:
    return name if not isinstance(name, str) or name.lower() in _FILE_BACKENDS else "agg"


def _matplotlib(matplotlib: Any) -> None:
    use, validators = matplotlib.use, matplotlib.rcParams.validate
    validate = validators["backend"]
    validators["backend"] = lambda name: validate(_file_backend(name))
    matplotlib.use = lambda backend, *rest, **named: use(_file_backend(backend), *rest, **named)


def _pyplot(pyplot: Any) -> None:
    switch_backend = pyplot.switch_backend

    def show(*given: object, block: object = None) -> None:
        if block or (block is None and not pyplot.isinteractive()):
            pyplot.close("all")  # As the user has, once it returns.

    def pause(interval: float) -> None:
        if pyplot.get_fignums() and pyplot.gcf().stale:
            pyplot.gcf().canvas.draw()

    pyplot.show, pyplot.pause = show, pause
    pyplot.switch_backend = lambda newbackend: switch_backend(_file_backend(newbackend))
    pyplot.Figure.show = pyplot.FigureCanvasBase.start_event_loop = _giving(None)


class _Clock:
    """Each frame has taken just the time that was asked for, so a script that reads it repeats itself."""

    _milliseconds = 0

    def tick(self, framerate: float = 0) -> int:
        self._milliseconds = int(1000 / framerate) if framerate > 0 else 1
        return self._milliseconds

    def get_time(self) -> int:
        return self._milliseconds

    def get_fps(self) -> float:
        return 1000 / self._milliseconds if self._milliseconds else 0.0

    tick_busy_loop, get_rawtime = tick, get_time


def _pygame(pygame: Any) -> None:
    os.environ.update(VARIABLES)  # The script may have chosen a driver.
    pygame.time.Clock = pygame.Clock = _Clock
    pygame.time.wait = pygame.time.delay = lambda milliseconds: max(milliseconds, 0)


def _opencv(cv2: Any) -> None:
    vars(cv2).update({name: _giving(result) for name, result in _OPENCV_RESULTS.items()})


def _pyglet(window: Any) -> None:
    window.Window.set_visible = window.Window.activate = _giving(None)
    sys.modules["pyglet"].options["vsync"] = False


def _without_human_mode(env_class: Any, is_shut: Callable[[BaseException], bool] | None) -> None:
    """With `is_shut`, human mode is tried, and only such a failure is passed over."""
    original = vars(env_class)["render"]
    takes_mode = "mode" in original.__code__.co_varnames[: original.__code__.co_argcount]

    def render(self: Any, *given: Any, **named: Any) -> Any:
        mode = getattr(self, "render_mode", None) or (
            (given[0] if given else named.get("mode", "human")) if takes_mode else None
        )
        if mode != "human":
            return original(self, *given, **named)
        try:
            return original(self, *given, **named) if is_shut else None
        except Exception as error:
            if is_shut and is_shut(error):
                return None
            raise

    # A caller may choose its arguments by the signature, and `getfullargspec` does not look at `__wrapped__`.
    __import__("functools").update_wrapper(render, original)
    vars(render)["__signature__"] = __import__("inspect").signature(original)
    env_class.render = render


def _lacks_pygame(error: BaseException | None) -> bool:
    while error is not None and getattr(error, "name", None) != "pygame":
        error = error.__context__
    return isinstance(error, ImportError)


def _drawing_classes(module: Any) -> list[Any]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return [found for found in classes if found.__module__ == module.__name__ and "render" in vars(found)]


def _pygame_envs(module: Any) -> None:
    if not sys.modules.get("pygame") and ("pygame" in sys.modules or not found_by_others(set(), "pygame", None, None)):
        for env_class in _drawing_classes(module):
            _without_human_mode(env_class, _lacks_pygame)


def _mujoco_envs(module: Any) -> None:
    for env_class in _drawing_classes(module):
        _without_human_mode(env_class, None)


class _Undrawn:
    """Any viewer, shape or transform of gym's `rendering`, where there is no display or no OpenGL."""

    isopen = True

    def __init__(self, *given: object, **named: object) -> None:
        self.geoms: list[object] = []

    def __call__(self, *given: object, **named: object) -> _Undrawn:
        return _Undrawn()

    def __getattr__(self, name: str) -> _Undrawn:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Undrawn()

    def render(self, return_rgb_array: bool = False) -> Any:
        return self.get_array() if return_rgb_array else True

    def get_array(self) -> Any:
        raise RuntimeError("this gym needs pyglet, OpenGL and a display to give pixels; try `xvfb-run rl-migrate ...`")


class _OldRendering:
    """Finds and loads gym's `rendering` up to 0.21. That fails as it is imported, so a hook would come too late."""

    def __init__(self) -> None:
        self._searching: set[str] = set()
        self._loader: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != _OLD_RENDERING or name in self._searching:
            return None
        spec = found_by_others(self._searching, name, path, target)
        if spec is not None:
            self._loader, spec.loader = spec.loader, self
        return spec

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        dunders = {name: value for name, value in vars(module).items() if name.startswith("__")}
        try:
            self._loader.exec_module(module)
            module.Viewer(1, 1).close()
        except Exception:
            vars(module).clear()
            vars(module).update(dunders, __getattr__=_undrawn_class, RAD2DEG=57.29577951308232)


def _undrawn_class(name: str) -> type[_Undrawn]:
    if name.startswith("__"):
        raise AttributeError(name)
    return _Undrawn


def _gym(gym: Any) -> None:
    if os.path.exists(os.path.join(os.path.dirname(gym.__file__), "envs", "classic_control", "rendering.py")):
        sys.meta_path.insert(0, _OldRendering())


def _shim_rendering(rendering: Any) -> None:
    """The gym shim draws with pygame, which may be missing."""
    draw = rendering.Viewer.render
    rendering.Viewer.render = lambda self, return_rgb_array=False: (
        draw(self, True) if return_rgb_array else self.onetime_geoms.clear() or True
    )
    rendering.SimpleImageViewer.imshow = lambda self, arr: setattr(self, "isopen", True)


ON_IMPORT: dict[str, Callable[[Any], None]] = {
    "PIL.Image": lambda image: setattr(image.Image, "show", _giving(None)),
    "PIL.ImageShow": lambda viewers: setattr(viewers, "show", _giving(True)),
    "cv2": _opencv,
    "gym": _gym,
    "matplotlib": _matplotlib,
    "matplotlib.pyplot": _pyplot,
    "pygame": _pygame,
    "pyglet.window": _pyglet,
    "rl_migrate.shims.gym._envs.rendering": _shim_rendering,
    **{f"{library}.envs.mujoco.mujoco_env": _mujoco_envs for library in ("gym", "gymnasium")},
    **{
        f"{library}.envs.{family}.{name}": _pygame_envs
        for library in ("gym", "gymnasium")
        for family, names in _PYGAME_ENVS.items()
        for name in names
    },
}
"""By the name of a module, what to do with it once the script has imported it."""
