import gym


def reset_any(task):
    out = task.reset()
    return out[0] if isinstance(out, tuple) else out


def step_any(task, action):
    out = task.step(action)
    if len(out) == 5:
        state, reward, terminated, truncated, info = out
        return state, reward, terminated or truncated, info
    return out


def seed_any(task, seed):
    try:
        task.reset(seed=seed)
    except TypeError:
        task.seed(seed)


car = gym.make("MountainCar-v0")
seed_any(car, 33)
for _ in range(2):
    state, done, t = reset_any(car), False, 0
    while not done and t < 500:
        state, _, done, _ = step_any(car, 0)
        t += 1
    print(t, "%.5f" % state[0])
