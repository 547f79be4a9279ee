import gym


class TimeLimit(gym.Wrapper):
    def __init__(self, env, max_episode_steps=None):
        super(TimeLimit, self).__init__(env)
        self._max_episode_steps = max_episode_steps
        self._elapsed_steps = 0

    def step(self, ac):
        observation, reward, done, info = self.env.step(ac)
        self._elapsed_steps += 1
        if self._elapsed_steps >= self._max_episode_steps:
            info["TimeLimit.truncated"] = not done
            done = True
        return observation, reward, done, info

    def reset(self, **kwargs):
        self._elapsed_steps = 0
        return self.env.reset(**kwargs)


class IgnoreTimeouts(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = super().step(action)
        info["needs_reset"] = done
        if info.get("TimeLimit.truncated"):
            done = False
        return observation, reward, done, info


short = TimeLimit(gym.make("CartPole-v1"), 14)
short.seed(6)
for task in (short, IgnoreTimeouts(short)):
    for period in (1, 2):
        task.reset()
        for t in range(1, 99):
            _, _, done, info = task.step(t % period)
            if done or info.get("needs_reset"):
                break
        print(t, bool(done), info.get("TimeLimit.truncated", False))
