import gym


def build(task):
    env = gym.make(task)
    env.seed(1)
    return env


def limit(task):
    return gym.spec(task).max_episode_steps
