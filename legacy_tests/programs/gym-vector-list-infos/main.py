import gym


def make_env(gym_id, seed):
    def thunk():
        single = gym.make(gym_id)
        single = gym.wrappers.RecordEpisodeStatistics(single)
        single.seed(seed)
        single.action_space.seed(seed)
        return single

    return thunk


batch = gym.vector.SyncVectorEnv([make_env("CartPole-v1", 1 + i) for i in range(3)])
next_obs = batch.reset()
total = 0.0
for step in range(45):
    next_obs, reward, done, info = batch.step([1, step % 2, int(next_obs[2, 2] > 0)])
    total += float(reward.sum())
    for item in info:
        if "episode" in item.keys():
            print(step, float(item["episode"]["r"]), int(item["episode"]["l"]))
            break
    for idx, d in enumerate(done):
        if d:
            print(idx, "%.5f %.5f" % (info[idx]["terminal_observation"][2], next_obs[idx, 2]))
print(total, len(info), int(batch.single_action_space.n))
batch.close()
