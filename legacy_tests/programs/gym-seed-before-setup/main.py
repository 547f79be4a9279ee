import argparse

import gym

args = argparse.Namespace(seed=5)


def show(name, observation):
    print(name, "%.6f" % observation[0])


def far():
    env = gym.make("CartPole-v1")
    env = gym.wrappers.TransformReward(env, abs)
    env.seed(args.seed + 1)
    weights = [0.0] * env.observation_space.shape[0]
    observation, done = env.reset(), False
    show("far", observation)
    show("far again", env.reset())
    return weights, done


def warmed_up():
    env = gym.make("CartPole-v1")

    def warm_up():
        show("warm-up", env.reset())

    env.seed(2)
    warm_up()
    show("warmed up", env.reset())


def skipped():
    env = gym.make("CartPole-v1")
    for seed in (1, 2):
        env.seed(seed)
        if seed == 2:
            continue
        show("not skipped", env.reset())
    show("after the skip", env.reset())


def counted(seed):
    env = gym.make("CartPole-v1")
    env.seed(seed)
    seed += 1
    show("counted", env.reset())


def drawn_from():
    env = gym.make("CartPole-v1")
    env.seed(3)
    print("%.6f" % env.unwrapped.np_random.uniform())
    show("drawn from", env.reset())


def play():
    show("shared", shared.reset())


far()
warmed_up()
skipped()
counted(8)
drawn_from()
shared = gym.make("MountainCar-v0")
shared.seed(4)
play()
show("shared again", shared.reset())
