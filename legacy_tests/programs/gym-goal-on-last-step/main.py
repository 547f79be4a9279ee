import gym
from gym.wrappers import TimeLimit


class Ladder(gym.Env):
    observation_space = gym.spaces.Discrete(10)
    action_space = gym.spaces.Discrete(2)

    def reset(self):
        self.rung = 0
        return self.rung

    def step(self, action):
        self.rung += action
        return self.rung, float(self.rung == 4), self.rung == 4, {}


# With a limit of 4 the top is reached on the last step allowed, which is not a timeout.
for limit in (3, 4, 5):
    ladder = TimeLimit(Ladder(), max_episode_steps=limit)
    rung, done = ladder.reset(), False
    while not done:
        rung, reward, done, info = ladder.step(1)
    timeout = info.pop("TimeLimit.truncated", False)
    target = reward + 0.9 * (not done or timeout) * 10
    print(limit, rung, timeout, target)
