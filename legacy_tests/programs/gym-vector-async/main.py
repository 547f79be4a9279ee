import gym
import numpy as np
from gym.vector import AsyncVectorEnv


def collect(workers, steps):
    obs = workers.reset()
    for t in range(steps):
        workers.step_async(np.array([0, 1]))
        obs, rewards, dones, infos = workers.step_wait()
        real_next = obs.copy()
        for i, info in enumerate(infos):
            if "terminal_observation" in info:
                real_next[i] = info["terminal_observation"]
                print(t, i, "%.5f %.5f" % (real_next[i, 0], obs[i, 0]))
    obs, rewards, dones, _ = workers.step([0, 0])
    return float(obs.sum()), rewards.tolist()


if __name__ == "__main__":
    remote = AsyncVectorEnv([lambda: gym.make("CartPole-v1")] * 2)
    remote.seed(8)
    print("%.5f %s" % collect(remote, 25))
    remote.close()
