import gym


def build():
    return gym.wrappers.FrameStack(gym.make("CartPole-v1"), 2)
