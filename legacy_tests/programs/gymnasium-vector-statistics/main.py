import gymnasium as gym
import numpy as np

group = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1") for _ in range(3)])
group = gym.wrappers.RecordEpisodeStatistics(group, deque_size=4)
states, _ = group.reset(seed=30)

steps = 0
for t in range(32):
    states, rewards, terminated, truncated, infos = group.step(np.array([0, 1, t % 2]))
    steps += int(rewards.sum())
    if "episode" in infos:
        for i in np.flatnonzero(infos["_episode"]):
            print(t, int(i), float(infos["episode"]["r"][i]), int(infos["episode"]["l"][i]))
print(steps, [float(r) for r in group.return_queue], "%.5f" % states.sum())
group.close()
