from gym import Env, spaces


class Room(Env):
    size, max_steps = 5, 7
    action_space = spaces.Discrete(2)
    observation_space = spaces.Discrete(9)

    def _reset(self):
        self.x = self.steps = 0

    def reset(self):
        self._reset()
        return self.x

    def step(self, action):
        self.steps += 1
        self.x += action
        if self.x == self.size:
            return self.x, 1.0, True, {"exit": True}
        if self.steps >= self.max_steps:
            return self.x, 0.0, True, {}
        return self.x, 0.0, False, {}
