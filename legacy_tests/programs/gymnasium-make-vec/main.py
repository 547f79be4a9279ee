import gymnasium as gym
import numpy as np

envs = gym.make_vec("MountainCar-v0", 2, vectorization_mode="sync")
envs.reset(seed=0)
print(sum(float(envs.step(np.array([1, 1]))[1].sum()) for _ in range(201)))

flattened = [gym.wrappers.FlattenObservation]
count = 1
others = gym.vector.make("CartPole-v1", count, asynchronous=False if count == 1 else True, wrappers=flattened)
print(type(others).__name__, others.reset(seed=0)[0].shape)
