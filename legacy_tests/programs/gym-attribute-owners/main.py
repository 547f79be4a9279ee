"""Attributes that are on a wrapper, on a vector env or on no env at all."""

import types

import gym


class Tickets(gym.Wrapper):
    issued = 0

    @property
    def ticket(self):
        self.issued += 1
        return self.issued


class Configured(gym.Wrapper):
    def __init__(self, env, **options):
        super().__init__(env)
        self.__dict__.update(options)


class Stacked(gym.wrappers.FrameStack):
    def sizes(self):
        return self.num_stack, len(self.frames)


def gravity_of(thing):
    return thing.gravity


def time_step(env=None):
    return getattr(env, "tau", -1), hasattr(env, "tau")


def width(env):
    return getattr(env, "num_envs", 1), getattr(env, "force_mag", 0)


pole = gym.make("CartPole-v1")
print(gravity_of(pole), gravity_of(types.SimpleNamespace(gravity=1)))
print(time_step(), time_step(pole), getattr(pole, "nothing", pole.masspole))

envs = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1")] * 2)
print(width(pole), width(envs))
envs = gym.wrappers.TransformReward(gym.wrappers.RecordEpisodeStatistics(envs), abs)
print(list(envs.return_queue), envs.num_envs)

limited = gym.wrappers.TimeLimit(Tickets(gym.make("CartPole-v1")), 5)
print(limited.ticket, limited.ticket)
print(Configured(gym.make("CartPole-v1"), length=3).length)
print(gym.wrappers.TransformReward(gym.make("CartPole-v1"), abs).f(-2))

stacked = Stacked(gym.make("CartPole-v1"), 3)
stacked.reset()
print(stacked.sizes())
