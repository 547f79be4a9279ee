import gym
from gym.wrappers.normalize import NormalizeObservation, NormalizeReward
from gym.wrappers.record_episode_statistics import RecordEpisodeStatistics


def build(seed):
    task = RecordEpisodeStatistics(gym.make("CartPole-v1"), deque_size=3)
    task = NormalizeObservation(task)
    task.seed(seed)
    return NormalizeReward(task, gamma=0.9)


normalized = build(23)
obs = normalized.reset()
for step in range(120):
    obs, reward, done, info = normalized.step(step % 3 % 2)
    if "episode" in info:
        print(step, float(info["episode"]["r"]), int(info["episode"]["l"]), "%.2f" % obs[2])
    if done:
        obs = normalized.reset()
print([float(r) for r in normalized.return_queue], normalized.episode_count)
print(int(normalized.obs_rms.count), "%.3f" % normalized.obs_rms.mean[1])
