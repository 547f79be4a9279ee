from multiprocessing import Pipe, Process

import gym
import numpy as np


def worker(remote, name):
    game = gym.make(name)
    while True:
        command, data = remote.recv()
        if command == "step":
            ob, reward, done, info = game.step(data)
            if done:
                ob = game.reset()
            remote.send((ob, reward, done, info))
        elif command == "peek":
            remote.send(game.step(data))
        elif command == "reset":
            remote.send(game.reset())
        elif command == "seed":
            game.seed(data)
        else:
            break


class SubprocVecEnv:
    def __init__(self, name, n):
        self.remotes, children = zip(*[Pipe() for _ in range(n)])
        for child in children:
            Process(target=worker, args=(child, name), daemon=True).start()

    def seed(self, seed):
        for rank, remote in enumerate(self.remotes):
            remote.send(("seed", seed + rank))

    def reset(self):
        for remote in self.remotes:
            remote.send(("reset", None))
        return np.stack([remote.recv() for remote in self.remotes])

    def step(self, actions, command="step"):
        for remote, action in zip(self.remotes, actions):
            remote.send((command, action))
        obs, rewards, dones, infos = zip(*[remote.recv() for remote in self.remotes])
        return np.stack(obs), np.stack(rewards), np.stack(dones), infos

    def close(self):
        for remote in self.remotes:
            remote.send(("close", None))


if __name__ == "__main__":
    envs = SubprocVecEnv("MountainCar-v0", 2)
    envs.seed(40)
    print(envs.reset().shape)
    for t in range(1, 421):
        obs, rewards, dones, infos = envs.step([0, 2])
        if dones.any():
            print(t, "%.5f %.5f" % tuple(obs[:, 0]), [i.get("TimeLimit.truncated") for i in infos])
    obs, rewards, dones, _ = envs.step([1, 1], "peek")
    print("%.5f" % obs.sum(), dones.tolist())
    envs.close()
