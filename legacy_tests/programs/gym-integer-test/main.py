"""A sample of each space tells whether its actions are numbers or vectors."""
import gym
import numpy as np


def idle_action(env):
    example = env.action_space.sample()
    return 0 if isinstance(example, int) else np.zeros(len(example), dtype=np.float32)


for name in ("CartPole-v1", "MountainCarContinuous-v0"):
    env = gym.make(name)
    env.seed(3)
    env.reset()
    state, reward, done, info = env.step(idle_action(env))
    print(name, np.round(state.astype(float), 4).tolist(), done)
