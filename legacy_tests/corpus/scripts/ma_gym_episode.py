"""Prints how many steps two agents take in one episode of ma-gym."""

import gymnasium

env = gymnasium.make("ma_gym:Switch2-v0", disable_env_checker=True)
env.reset(seed=1)
steps, is_over = 0, False
while not is_over:
    _, _, terminated, truncated, _ = env.step(env.action_space.sample())
    steps, is_over = steps + 1, all(terminated) or (all(truncated) if isinstance(truncated, list) else truncated)
print(steps)
