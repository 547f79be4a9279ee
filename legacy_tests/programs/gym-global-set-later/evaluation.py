import runtime


def evaluate(policy):
    state = runtime.WORLD.reset()
    start, total = float(state[0]), 0
    for _ in range(1000):
        state, reward, done, _ = runtime.WORLD.step(policy(state))
        total += reward
        if done:
            break
    return round(start, 5), total
