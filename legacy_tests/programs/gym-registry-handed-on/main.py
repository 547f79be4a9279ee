import gym
from gym.envs import registration


class Still(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)


def names(registry):
    return sorted(spec.id for spec in registry.all() if spec.id.startswith("Still"))


gym.register("Still-v0", entry_point=Still)
gym.register("Still-v1", entry_point=Still)
known = registration.registry
print(names(known), "Still-v0" in known.env_specs)
print(gym.spec("Still-v0").entry_point.__name__, gym.spec("CartPole-v1").entry_point.split(":")[1])
del known.env_specs["Still-v0"]
print(names(gym.envs.registry))
