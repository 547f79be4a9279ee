import gym
import numpy as np


def factory(limit):
    return lambda: gym.wrappers.RecordEpisodeStatistics(gym.make("CartPole-v1", max_episode_steps=limit))


if __name__ == "__main__":
    actors = gym.vector.AsyncVectorEnv([factory(6), factory(50)])
    obs, _ = actors.reset(seed=[4, 9])
    for t in range(22):
        obs, rewards, terminateds, truncateds, infos = actors.step(np.array([t % 2, 0]))
        if "final_info" not in infos:
            continue
        for idx, final in enumerate(infos["final_info"]):
            if final is None:
                continue
            last = infos["final_observation"][idx]
            print(t, idx, float(final["episode"]["r"]), bool(truncateds[idx]), "%.5f %.5f" % (last[0], obs[idx, 0]))
    actors.close()
