import gym
import numpy as np
from gym import spaces


class Dot(gym.Env):
    metadata = {"render.modes": ["human", "rgb_array"], "video.frames_per_second": 5}

    def __init__(self):
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Discrete(5)
        self.x = 0

    def reset(self):
        self.x = 0
        return self.x

    def step(self, action):
        self.x += action
        return self.x, 0.0, self.x == 4, {}

    def render(self, mode="human", scale=2):
        if mode == "rgb_array":
            image = np.zeros((1, 5, 3), dtype=np.uint8)
            image[0, self.x] = 255
            return image.repeat(scale, 0).repeat(scale, 1)
        elif mode == "human":
            print("." * self.x + "o" + "." * (4 - self.x))
        else:
            super(Dot, self).render(mode=mode)


dot = Dot()
dot.reset()
frames, done = [], False
while not done:
    dot.render()
    _, _, done, _ = dot.step(1)
    frames.append(dot.render(mode="rgb_array"))
print(np.stack(frames).shape, [int(frame[0, :, 0].argmax()) for frame in frames])
