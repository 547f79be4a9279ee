"""What the probes of gym share."""


def wave(*shape):
    return np.sin(np.arange(np.prod(shape, dtype=int)) * 1.7).reshape(shape)


def first_observation(env, seed):
    if RELEASE < "0.22":
        env.seed(seed)
        return env.reset()
    elif RELEASE < "0.26":
        return env.reset(seed=seed)
    else:
        return env.reset(seed=seed)[0]


def next_observation(env):
    return env.reset() if RELEASE < "0.26" else env.reset()[0]


def stepped(env, action):
    if RELEASE < "0.26":
        observation, reward, done, info = env.step(action)
    else:
        observation, reward, terminated, truncated, info = env.step(action)
        done = terminated or truncated
    return observation, reward, done, info
