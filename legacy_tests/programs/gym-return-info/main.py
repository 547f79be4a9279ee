import gym
from gym import spaces


class Dice(gym.Env):
    action_space = spaces.Discrete(2)
    observation_space = spaces.Discrete(40)

    def reset(self, *, seed=None, return_info=False, options=None):
        super().reset(seed=seed)
        self.total = int(self.np_random.integers(1, 7)) + (options or {}).get("head_start", 0)
        info = {"first": self.total}
        return (self.total, info) if return_info else self.total

    def step(self, action):
        self.total += action * int(self.np_random.integers(1, 7))
        return self.total, 1.0, self.total > 20, {}


table = Dice()
print(table.reset(seed=4), table.reset(return_info=True), table.reset(return_info=False))
total, details = table.reset(return_info=True, options={"head_start": 10})
bust = False
while not bust:
    total, _, bust, _ = table.step(1)
print(total, details)

car = gym.make("MountainCar-v0")
state, details = car.reset(seed=4, return_info=True)
position, velocity = car.reset()
for t in range(1, 500):
    _, _, done, info = car.step(1)
    if done:
        break
print("%.5f %.5f" % (state[0], position), details, t, info["TimeLimit.truncated"])
