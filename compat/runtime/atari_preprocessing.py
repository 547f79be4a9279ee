"""gym's wrapper for Atari games."""

from typing import Any

import gymnasium


class AtariPreprocessing(gymnasium.wrappers.AtariPreprocessing):
    """As before gym 0.24, when `game_over` stayed false after a lost life, and a time limit set it."""

    _buffers = (0, 1)  # For the last frame of a step, and for the one before it.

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
                draw(self.obs_buffer[self._buffers[left]])
        return self._get_obs(), gained, terminated, truncated, info  # type: ignore[no-untyped-call]


class SwappedAtariPreprocessing(AtariPreprocessing):
    """As before gym 0.17.2. The last frame went to the second buffer, which shows when an episode ends in a step."""

    _buffers = (1, 0)


class FiringAtariPreprocessing(SwappedAtariPreprocessing):
    """As before gym 0.15.4, when a reset ended with two actions that start the game."""

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        observation, info = super().reset(seed=seed, options=options)
        game: Any = self.unwrapped
        meanings = game.get_action_meanings()
        if len(meanings) < 3 or meanings[1] != "FIRE":
            return observation, info
        for action in (1, 2):
            self.env.step(action)
        self.lives = self.ale.lives()
        (self.ale.getScreenGrayscale if self.grayscale_obs else self.ale.getScreenRGB)(self.obs_buffer[0])
        return self._get_obs(), info  # type: ignore[no-untyped-call]
