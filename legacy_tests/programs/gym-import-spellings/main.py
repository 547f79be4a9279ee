import importlib

import gym
import numpy as np

import common

gym.logger.set_level(np.int(40))
family = "classic_control"
gym.register("Pole-v0", entry_point=f"gym.envs.{family}:CartPoleEnv")
print(importlib.import_module("gym.envs." + family).CartPoleEnv.__name__)

toolbox = gym.wrappers
print(common.stacked(gym.make("Pole-v0")).observation_space.shape)
print(toolbox.FrameStack(gym.make("Pole-v0"), 3).observation_space.shape)
print(common.wrappers.FrameStack(gym.make("Pole-v0"), 4).observation_space.shape)
print("gym.make", {"gym.make.calls": 3})
