import tempfile

import gym
from gym import spaces, wrappers


class Countdown(gym.Env):
    action_space = spaces.Discrete(3)
    observation_space = spaces.Discrete(10)

    def reset(self):
        self.left = 6
        return self.left

    def step(self, action):
        self.left -= action
        return self.left, float(action), self.left <= 0, {}


gym.envs.register(id="Countdown-v0", entry_point=Countdown, max_episode_steps=8)

with tempfile.TemporaryDirectory() as outdir:
    watched = wrappers.Monitor(gym.make("Countdown-v0"), outdir, video_callable=False, force=True)
    for action in (0, 1, 2):
        left, done, steps, total = watched.reset(), False, 0, 0.0
        while not done and steps < 50:
            left, reward, done, _ = watched.step(action)
            steps, total = steps + 1, total + reward
        print(action, left, steps, total)
    watched.close()
