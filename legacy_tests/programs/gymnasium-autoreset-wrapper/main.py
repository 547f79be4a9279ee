import gymnasium as gym
from gymnasium.wrappers import AutoResetWrapper


def stream(looping, steps):
    looping.reset(seed=12)
    total = 0.0
    for t in range(steps):
        obs, reward, terminated, truncated, info = looping.step(0)
        total += reward
        if terminated or truncated:
            print(t, "%.5f %.5f" % (obs[0], info["final_observation"][0]))
    return total


print(stream(AutoResetWrapper(gym.make("CartPole-v1")), 25))
print(stream(gym.make("CartPole-v1", max_episode_steps=6, autoreset=True), 15))
