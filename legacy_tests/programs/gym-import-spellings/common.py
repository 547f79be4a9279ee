import gym
from gym import wrappers
from gym.wrappers import *


def stacked(env):
    return FrameStack(env, num_stack=2)
