import gymnasium as gym
from gymnasium import spaces


class Maze(gym.Env):
    action_space = spaces.Discrete(2)
    observation_space = spaces.Discrete(50)
    level = 1

    def set_level(self, level):
        self.level = level

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = int(self.np_random.integers(3))
        return self.cell, {}

    def step(self, action):
        self.cell += action
        return self.cell, 1.0, self.cell >= 4 * self.level, False, {}


class Visits(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.seen = set()

    def step(self, action):
        result = self.env.step(action)
        self.seen.add((self.level, self.cell))
        return result


gym.register("Maze-v0", entry_point=Maze, max_episode_steps=8)
course = gym.wrappers.RecordEpisodeStatistics(Visits(gym.make("Maze-v0")))
course.reset(seed=0)
for stage in (1, 2, 3):
    if hasattr(course, "set_level"):
        course.set_level(stage)
    cell, _ = course.reset()
    done = False
    while not done:
        cell, _, terminated, truncated, info = course.step(1)
        done = terminated or truncated
    print(course.level, len(course.seen), truncated, float(info["episode"]["r"][0]), info["episode"]["l"].item())
print(getattr(course, "cell", None), getattr(course, "walls", None))
