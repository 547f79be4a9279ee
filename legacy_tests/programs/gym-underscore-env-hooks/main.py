import gym
from gym import spaces
from gym.envs.registration import register


class Guess(gym.Env):
    metadata = {"render.modes": ["ansi"]}

    def __init__(self):
        self.action_space = spaces.Discrete(10)
        self.observation_space = spaces.Discrete(3)
        self.secret = 2

    def _reset(self):
        self.secret = (self.secret * 4 + 3) % 10
        self.tries = 0
        return 0

    def _step(self, action):
        self.tries += 1
        if action == self.secret:
            return 0, 1.0, True, {}
        return 1 if action < self.secret else 2, 0.0, False, {}

    def _render(self, mode="ansi", close=False):
        if close:
            return
        return "%d tries for %d" % (self.tries, self.secret)


class Penalty(gym.Wrapper):
    def _step(self, action):
        hint, reward, done, info = self.env.step(action)
        return hint, reward - 0.25, done, info


register(id="Guess-v0", entry_point="__main__:Guess", max_episode_steps=4)
quiz = Penalty(gym.make("Guess-v0"))
for _ in range(3):
    hint, guess, score, done = quiz.reset(), 0, 0.0, False
    while not done:
        hint, reward, done, _ = quiz.step(guess)
        guess, score = guess + 1, score + reward
    print(hint, score, quiz.render(mode="ansi"))
