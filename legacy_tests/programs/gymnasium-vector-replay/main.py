import gymnasium as gym
import numpy as np


class Replay:
    def __init__(self):
        self.rows = []

    def add(self, obs, next_obs, rewards):
        self.rows.extend(zip(obs, next_obs, rewards))


runners = gym.vector.make("CartPole-v1", num_envs=2, asynchronous=False, max_episode_steps=12)
replay = Replay()
obs, _ = runners.reset(seed=1)
for step in range(40):
    next_obs, rewards, terminations, truncations, infos = runners.step(np.array([step % 2, 1]))
    real_next_obs = next_obs.copy()
    for idx, trunc in enumerate(truncations):
        if trunc:
            real_next_obs[idx] = infos["final_observation"][idx]
            print(step, idx, "%.5f" % real_next_obs[idx, 2])
    replay.add(obs, real_next_obs, rewards)
    obs = next_obs
print(len(replay.rows), float(sum(r for _, _, r in replay.rows)))
print("%.4f" % sum(float(np.abs(b - a).sum()) for a, b, _ in replay.rows))
print(runners.envs[0].length, list(runners.get_attr("gravity")))
runners.close()
