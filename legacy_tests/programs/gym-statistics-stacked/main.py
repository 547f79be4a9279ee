"""Several wrappers that keep account of one episode, and arguments that gymnasium is stricter about."""

import tempfile

import gym
from gym.wrappers import Monitor, RecordEpisodeStatistics, TimeLimit, TransformReward


class Scored(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        if done:
            info["episode"] = {"r": 0}
        return observation, reward, done, info


class Statistics(RecordEpisodeStatistics):
    def __init__(self, env):
        super().__init__(env)


def last_info(env):
    env.reset()
    done = False
    while not done:
        _, _, done, info = env.step(1)
    return info


def short():
    return TimeLimit(gym.make("MountainCar-v0"), 1e1)


doubled = short()
for _ in range(2):
    doubled = RecordEpisodeStatistics(TransformReward(doubled, lambda reward: 2 * reward))
print(float(last_info(doubled)["episode"]["r"]))
print(float(last_info(Statistics(Scored(short())))["episode"]["r"]))

films = False
with tempfile.TemporaryDirectory() as folder:
    watched = RecordEpisodeStatistics(Monitor(short(), folder + "/a", None if films else False))
    print(int(last_info(watched)["episode"]["l"]), watched.get_episode_lengths(), watched.episode_id)
    watched.close()
    alone = Monitor(Monitor(short(), folder + "/b", False), folder + "/c", video_callable=lambda episode: False)
    print("episode" in last_info(alone), alone.get_episode_rewards())
    alone.close()
