import gym
import numpy as np


class NoopResetEnv(gym.Wrapper):
    def __init__(self, env, noop_max=30):
        gym.Wrapper.__init__(self, env)
        self.noop_max = noop_max

    def reset(self, **kwargs):
        self.env.reset(**kwargs)
        noops = self.unwrapped.np_random.randint(1, self.noop_max + 1)
        obs = None
        for _ in range(noops):
            obs, _, done, _ = self.env.step(1)
            if done:
                obs = self.env.reset(**kwargs)
        return obs

    def step(self, ac):
        return self.env.step(ac)


class MaxAndSkipEnv(gym.Wrapper):
    def __init__(self, env, skip=4):
        gym.Wrapper.__init__(self, env)
        self._buffer = np.zeros((2,) + env.observation_space.shape, dtype=np.float32)
        self._skip = skip

    def step(self, action):
        total_reward, done = 0.0, None
        for i in range(self._skip):
            obs, reward, done, info = self.env.step(action)
            self._buffer[i % 2] = obs
            total_reward += reward
            if done:
                break
        return self._buffer.max(axis=0), total_reward, done, info

    def reset(self, **kwargs):
        return self.env.reset(**kwargs)


game = gym.make("MountainCar-v0")
game._max_episode_steps = 18
game = MaxAndSkipEnv(NoopResetEnv(game))
game.seed(1)
for _ in range(6):
    first, done, score = game.reset(), False, 0.0
    while not done and score > -99:
        last, reward, done, info = game.step(2)
        score += reward
    print("%.5f %.5f" % (first[0], last[0]), score, info.get("TimeLimit.truncated", False))
