import gym


def masks(env):
    env.seed(0)
    env.reset()
    for step in range(100):
        _, _, done, info = env.step(1)
        failed = done and not info.get("TimeLimit.truncated", False)
        goes_on = not done or info.get("TimeLimit.truncated", False)
        same = False if info.get("TimeLimit.truncated", False) else done
        if step > 2 and done and not info.get("TimeLimit.truncated"):
            print("fell")
        if done:
            print("TimeLimit.truncated" in info, "TimeLimit.truncated" in info and info["TimeLimit.truncated"])
            return step, failed, goes_on, same, 1 - info.get("TimeLimit.truncated", False)


for limit in (3, 8, 50):  # The pole falls in the eighth step.
    print(masks(gym.wrappers.TimeLimit(gym.make("CartPole-v1").unwrapped, limit)))
