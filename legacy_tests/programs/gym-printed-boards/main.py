import gym
from gym.envs.registration import register


class Unused(gym.Wrapper):
    pass


lake = gym.make("FrozenLake-v1", is_slippery=False)
lake.reset()
for action in (1, 1, 2):
    lake.step(action)
    lake.render()

taxi = gym.make("Taxi-v3").env
taxi.reset()
taxi.s = taxi.encode(3, 1, 2, 0)
taxi.render(mode="human")

register(id="Still-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"is_slippery": False}, max_episode_steps=5)
still = gym.make("Still-v0")
still.reset()
still.env.s = 14
print(still.env.desc.shape, still.step(2)[0])
