import gym
import numpy as np


class Lives(gym.Env):
    """Starts over by itself until the last life is lost."""

    def __init__(self):
        self.lives = 3
        self.resets = 0
        self.action_space = gym.spaces.Discrete(3)
        self.observation_space = gym.spaces.Box(0, 99, shape=self.reset().shape, dtype=np.int64)

    def reset(self):
        self.resets += 1
        self.x = self.resets
        return np.array([self.x, self.lives])

    def step(self, action):
        if action == 2:
            self.step(1)
            return self.step(1)
        self.x += action
        if self.x < 6:
            return np.array([self.x, self.lives]), 1, False, {}
        self.lives -= 1
        if self.lives:
            return self.reset(), -1, False, {"lost": True}
        result = (np.array([self.x, 0]), -5, True, {"lost": True})
        return result


arcade = Lives()
print(arcade.observation_space.shape, arcade.reset().tolist())
for action in [1, 2, 1, 2, 1, 1, 1, 1]:
    view, points, game_over, info = arcade.step(action)
    print(view.tolist(), points, bool(game_over), info)
    if game_over:
        break
