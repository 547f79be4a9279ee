import gym

KEY = "TimeLimit.truncated"


def timed_out(details):
    return details.get(KEY, False)


def episode(cart, policy):
    state = cart.reset()
    for t in range(1, 999):
        state, reward, done, info = cart.step(policy(state))
        mask = 0.0 if done and not info.get("TimeLimit.truncated", False) else 1.0
        if done:
            break
    print(t, mask, "TimeLimit.truncated" in info, timed_out(info), info.get("TimeLimit.truncated"))
    try:
        print("cut", info["TimeLimit.truncated"])
    except KeyError:
        print("fell")


pole = gym.make("CartPole-v0")
pole.seed(14)
episode(pole, lambda s: 1)
episode(pole, lambda s: int(s[2] + 0.3 * s[3] > 0))
episode(pole, lambda s: 0)
