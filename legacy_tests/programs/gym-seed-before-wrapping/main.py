import gym
import numpy as np


class Scale(gym.ObservationWrapper):
    def observation(self, observation):
        return observation * 10


def make_task(seed):
    base = gym.make("CartPole-v1")
    base.seed(seed)
    base = Scale(base)
    return gym.wrappers.RecordEpisodeStatistics(base)


seeds = np.random.RandomState(0).randint(10000, size=2)
for seed in seeds:
    task = make_task(int(seed))
    print(int(seed), ["%.4f" % task.reset()[0] for _ in range(3)])

inner = gym.make("MountainCar-v0")
used = inner.seed(77)
outer = Scale(inner)
print(used, "%.5f" % inner.unwrapped.np_random.uniform())
print("%.4f %.4f" % (outer.reset()[0], inner.reset()[0]))
outer.unwrapped.seed(77)
print("%.4f" % outer.reset()[0])
