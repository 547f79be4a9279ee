import gym
from gym import spaces


class Reach(gym.Env):
    action_space = spaces.Discrete(2)
    observation_space = spaces.Tuple((spaces.Discrete(20), spaces.Discrete(20)))

    def reset(self, goal=3, start=0):
        self.x, self.goal = start, goal
        return self.x, self.goal

    def step(self, action):
        self.x += action
        return (self.x, self.goal), -1.0, self.x == self.goal, {}


class Count(gym.Wrapper):
    episodes = 0

    def reset(self, **kwargs):
        self.episodes += 1
        return self.env.reset(**kwargs)


def solve(task, x, goal):
    steps, done = 0, False
    while not done:
        (x, goal), _, done, _ = task.step(1)
        steps += 1
    print(steps, x, goal)


bare = Reach()
x, goal = bare.reset()
solve(bare, x, goal)
solve(bare, *bare.reset(7, 2))

counted = Count(gym.wrappers.TimeLimit(Reach(), 6))
for target in (4, 15):
    x, goal = counted.reset(goal=target, start=1)
    solve(counted, x, goal)
print(counted.episodes)
