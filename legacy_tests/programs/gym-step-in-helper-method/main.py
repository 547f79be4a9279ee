import gym


class Twice(gym.Wrapper):
    def _once(self, action):
        obs, reward, done, info = self.env.step(action)
        return obs, reward / 2, done, info

    def step(self, action):
        obs, first, done, info = self._once(action)
        if done:
            return obs, first, done, info
        obs, second, done, info = self._once(action)
        return obs, first + second, done, info


env = Twice(gym.make("MountainCar-v0"))
env.reset()
done = False
while not done:
    obs, reward, done, info = env.step(1)
print(reward, info.get("TimeLimit.truncated", False))
