import gym
import numpy as np


def short_pole():
    return gym.make("CartPole-v1", max_episode_steps=14)


poles = gym.vector.SyncVectorEnv([short_pole, short_pole])
obs = poles.reset(seed=3)
total = 0.0
for t in range(1, 31):
    obs, rewards, dones, infos = poles.step(np.array([1, t % 2]))
    total += float(rewards.sum())
    if "final_observation" in infos:
        cut = infos.get("TimeLimit.truncated", np.zeros(2, dtype=bool))
        for i in np.flatnonzero(infos["_final_observation"]):
            print(t, int(i), bool(dones[i]), bool(cut[i]), "%.5f" % infos["final_observation"][i][2])
print(total, "%.5f" % obs.sum())
