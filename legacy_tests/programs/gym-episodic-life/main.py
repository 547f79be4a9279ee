import gym


class Paddle(gym.Env):
    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Discrete(100)

    def reset(self):
        self.frame, self.balls = 0, 3
        return self.frame

    def step(self, action):
        self.frame += 1
        if action and self.frame % 4 == 0:
            self.balls -= 1
        return self.frame, 2.5 * action, self.balls == 0, {"lives": self.balls}


class EpisodicLifeEnv(gym.Wrapper):
    def __init__(self, env):
        super(EpisodicLifeEnv, self).__init__(env)
        self.lives = 0
        self.was_real_done = True

    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        self.was_real_done = done
        if 0 < self.env.balls < self.lives:
            done = True
        self.lives = self.env.balls
        return obs, reward, done, info

    def reset(self, **kwargs):
        if self.was_real_done:
            obs = self.env.reset(**kwargs)
        else:
            obs, _, _, _ = self.env.step(0)
        self.lives = self.env.balls
        return obs


class ClipRewardEnv(gym.RewardWrapper):
    def reward(self, reward):
        return min(reward, 1.0)


breakout = ClipRewardEnv(EpisodicLifeEnv(gym.wrappers.TimeLimit(Paddle(), 15)))
for action in (1, 1, 1, 1, 0, 1):
    first, done, score = breakout.reset(), False, 0.0
    for _ in range(40):
        frame, reward, done, info = breakout.step(action)
        score += reward
        if done:
            break
    print(first, frame, score, breakout.was_real_done, info.get("TimeLimit.truncated", False))
