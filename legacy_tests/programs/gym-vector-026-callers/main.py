import gym
import numpy as np

envs = gym.vector.make("CartPole-v1", num_envs=2, asynchronous=False)
envs = gym.wrappers.RecordEpisodeStatistics(envs, deque_size=5)
obs, _ = envs.reset(seed=3)
for t in range(22):
    obs, r, term, trunc, info = envs.step(np.array([0, 1]))
    if "episode" in info:
        print(t, info["_episode"].tolist(), info["episode"]["r"].tolist())
print([float(x) for x in envs.return_queue], envs.num_envs, envs.is_vector_env)
print(envs.envs[0].gravity, envs.get_attr("gravity"))
