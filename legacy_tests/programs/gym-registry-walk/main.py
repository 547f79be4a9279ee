import gym
from gym import envs
from gym.envs.registration import register, registry


class Chain(gym.Env):
    action_space = gym.spaces.Discrete(2)

    def __init__(self, n):
        self.n = n
        self.observation_space = gym.spaces.Discrete(n + 1)

    def reset(self):
        self.at = 0
        return self.at

    def step(self, action):
        self.at += action
        return self.at, 1.0, self.at == self.n, {}


for n in (3, 9, 3):
    name = "Chain%d-v0" % n
    if name in registry.env_specs:
        print("replacing", name)
        del registry.env_specs[name]
    register(id=name, entry_point=Chain, kwargs={"n": n}, max_episode_steps=5, reward_threshold=n)

for spec in sorted((s for s in envs.registry.all() if s.id.startswith("Chain")), key=lambda s: s.id):
    chain = spec.make()
    at, done = chain.reset(), False
    while not done:
        at, _, done, _ = chain.step(1)
    print(spec.id, spec._kwargs, spec.reward_threshold, at)
print(gym.spec("CartPole-v1").max_episode_steps, "CartPole-v0" in gym.envs.registry.env_specs.keys())
