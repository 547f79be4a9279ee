# mypy: disable-error-code="override, misc"
"""`gym.envs.unittest`: small games with pictures as observations, which gymnasium never had."""

from __future__ import annotations

from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import Env
from rl_migrate.shims.gym._spaces import Box, Discrete

_WIDTH = 32
_BLACK, _WHITE, _GREEN = np.array([[0, 0, 0], [255, 255, 255], [0, 255, 0]], np.float32)
# For each digit, its six rows of six pixels. Two octal places make a row.
_DIGITS = """364141414136 142404040416 364101166077 364106014136 222222360202
362036020236 162036222236 360204041010 364136414136 364141370136"""


class _Game(Env):
    use_random_colors = False
    _height: int
    _actions: int

    def __init__(self) -> None:
        self.observation_space = Box(0, 255, (self._height, _WIDTH, 3), np.uint8)
        self.action_space, self.viewer = Discrete(self._actions), None
        self.metadata = {"render.modes": ["human", "rgb_array"], "video.frames_per_second": 60}
        self.reset()

    def seed(self, seed: Any = None) -> Any:
        return self._reseed(seed)

    def _colors(self, *usual: Any) -> list[Any]:
        """The background first. Random ones are drawn until all stand out from it."""
        if not self.use_random_colors:
            return [_BLACK, *usual]
        ground = self.np_random.randint(255, size=3).astype(np.uint8)
        while True:
            others = self.np_random.randint(255, size=(len(usual), 3)).astype(np.uint8)
            if np.linalg.norm(others - ground, axis=1).min() >= 50:
                return [ground, *others]

    def _blank(self, color: Any) -> Any:
        self.last_obs = np.full((self._height, _WIDTH, 3), color, np.uint8)
        return self.last_obs

    def render(self: Any, mode: str = "human") -> Any:
        if mode != "human":
            return self.last_obs
        from rl_migrate.shims.gym._envs.rendering import SimpleImageViewer  # It needs pygame.

        self.viewer = self.viewer or SimpleImageViewer()
        self.viewer.imshow(self.last_obs)
        return self.viewer.isopen

    def close(self: Any) -> None:
        viewer, self.viewer = self.viewer, None
        if viewer:
            viewer.close()


class CubeCrash(_Game):
    """Steer a falling cube through the hole in the floor."""

    _height, _actions = 40, 3
    use_shaped_reward, use_black_screen = True, False

    def reset(self: Any) -> Any:
        self.cube_x, self.cube_y, self.hole_x = (self.np_random.randint(*each) for each in ((3, 29), (3, 6), (8, 24)))
        self.bg_color, self.wall_color, self.cube_color = self._colors(_WHITE, _GREEN)
        self.potential, self.step_n = None, 0
        return self.step(0)[0]

    def step(self: Any, action: Any) -> Any:
        assert action in (0, 1, 2), f"{action} is no action of this env"
        x, y = self.cube_x + (0, -1, 1)[int(action)], self.cube_y + 1
        self.cube_x, self.cube_y, self.step_n = x, y, self.step_n + 1
        picture = self._blank(self.bg_color)
        picture[-5:, np.abs(np.arange(_WIDTH) - self.hole_x) > 4] = self.wall_color
        picture[y - 1 : y + 2, x - 1 : x + 2] = self.cube_color
        picture *= not self.use_black_screen or self.step_n <= 4
        before, self.potential = self.potential, np.abs(x - self.hole_x)
        if not 0 < x < _WIDTH - 1 or (y >= self._height - 6 and self.potential >= 4):
            return picture, -1, True, {}
        if y == self._height:
            return picture, 1, True, {}
        is_shaped = self.use_shaped_reward and before is not None
        return picture, (before - self.potential) * 0.01 if is_shaped else 0, False, {}


class CubeCrashSparse(CubeCrash):
    use_shaped_reward = False


class CubeCrashScreenBecomesBlack(CubeCrashSparse):
    use_black_screen = True


class MemorizeDigits(_Game):
    """Name the digit that the last picture showed."""

    _height, _actions = 24, 10

    def reset(self: Any) -> Any:
        self.digit_x, self.digit_y = self.np_random.randint(6, 24), self.np_random.randint(4, 16)
        self.color_bg, self.color_digit = self._colors(_WHITE)
        self.step_n = 1
        return self._next_picture()

    def step(self: Any, action: Any) -> Any:
        self.step_n += 1
        reward, done = 1 if action == self.digit else -1, self.step_n > 20 and self.np_random.randint(5) == 0
        return self._next_picture(), reward, done, {}

    def _next_picture(self: Any) -> Any:
        self.digit, picture = self.np_random.randint(10), self._blank(self.color_bg)
        bits = f"{int(_DIGITS.split()[self.digit], 8):036b}"
        rows, columns = np.divmod([at for at, bit in enumerate(bits) if bit == "1"], 6)
        picture[rows + self.digit_y - 3, columns + self.digit_x - 3] = self.color_digit
        return picture
