import gym
import numpy as np
from gym import spaces


class Bar(gym.Env):
    metadata = {"render.modes": ["rgb_array"]}
    action_space = spaces.Discrete(3)
    observation_space = spaces.Discrete(9)

    def reset(self):
        self.height = 1
        return self.height

    def step(self, action):
        self.height = min(8, self.height + action)
        return self.height, 1.0, self.height == 8, {}

    def render(self, mode="rgb_array"):
        assert mode in self.metadata["render.modes"]
        canvas = np.zeros((8, 4, 3), np.uint8)
        canvas[: self.height] = (200, 100, 0)
        return canvas


class Pixels(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Box(0, 255, (8, 4), np.uint8)

    def observation(self, _):
        return self.env.render("rgb_array")[:, :, 0]


gym.register(id="Bar-v0", entry_point=Bar, max_episode_steps=5)
screen = Pixels(gym.make("Bar-v0"))
for action in (1, 2):
    lit, done = [np.count_nonzero(screen.reset())], False
    while not done:
        image, _, done, _ = screen.step(action)
        lit.append(np.count_nonzero(image))
    print([int(n) for n in lit], screen.render(mode="rgb_array").shape)
