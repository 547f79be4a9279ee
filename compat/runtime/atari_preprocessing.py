"""gym's wrapper for Atari games."""

from typing import Any

import gymnasium


class AtariPreprocessing(gymnasium.wrappers.AtariPreprocessing):
    """As before gym 0.24, when `game_over` stayed false after a lost life, and a time limit set it."""

    def step(self, action: Any) -> Any:
        draw = self.ale.getScreenGrayscale if self.grayscale_obs else self.ale.getScreenRGB
        gained: Any = 0.0
        for left in reversed(range(self.frame_skip)):
            _, reward, terminated, truncated, info = self.env.step(action)
            gained, self.game_over = gained + reward, terminated or truncated
            if self.terminal_on_life_loss:
                before, self.lives = self.lives, self.ale.lives()
                terminated = terminated or self.lives < before
            if terminated or truncated:
                break
            if left < len(self.obs_buffer):
                draw(self.obs_buffer[left])
        return self._get_obs(), gained, terminated, truncated, info  # type: ignore[no-untyped-call]
