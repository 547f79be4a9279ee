import gym
import numpy as np
import shop

env = gym.make("Shop-v0", stock=5)
env.seed(11)
for ep in range(2):
    obs = env.reset()
    done = False
    while not done:
        obs, reward, done, info = env.step(ep)
    print(obs.tolist(), reward, sorted(info.items()))
    env.render()
print(env.history[-3:])
env.close()
