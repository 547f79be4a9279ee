import gym
import numpy as np

fleet = gym.vector.make("MountainCar-v0", num_envs=2, asynchronous=False)
fleet.seed(50)
states = fleet.reset()
print(["%.5f" % x for x in states[:, 0]])

returns = np.zeros(fleet.num_envs)
for t in range(1, 406):
    states, rewards, dones, infos = fleet.step(np.array([1, 2 if states[1, 1] > 0 else 0]))
    returns += rewards
    timeouts = np.array([info.get("TimeLimit.truncated", False) for info in infos])
    if dones.any():
        print(t, dones.tolist(), timeouts.tolist(), returns.tolist())
    returns *= 1 - dones

fleet.seed([7, 3])
print(["%.5f" % x for x in fleet.reset()[:, 0]], ["%.5f" % x for x in fleet.reset()[:, 0]])
fleet.close()
