"""Prints, as JSON, a digest of the episodes that each MiniGrid env gives for each seed in the arguments."""

import hashlib
import json
import random
import sys

from gym_minigrid.register import env_list

IS_OLD = "gym" in sys.modules
MOST_STEPS = 150


def start(env, seed):
    if IS_OLD:
        env.seed(seed)
        return env.reset()
    observation, _ = env.reset(seed=seed)
    return observation


def step(env, action):
    if IS_OLD:
        return env.step(action)[:3]
    observation, reward, terminated, truncated, _ = env.step(action)
    return observation, reward, terminated or truncated


def episode(env, seed):
    actions = random.Random(0)
    digest = hashlib.sha256(start(env, seed)["image"].tobytes())
    for _ in range(MOST_STEPS):
        observation, reward, done = step(env, actions.randrange(3))
        digest.update(observation["image"].tobytes() + f"{observation['mission']} {reward:.6f}".encode())
        if done:
            break
    return {"digest": digest.hexdigest(), "ended": bool(done)}


make = sys.modules["gym" if IS_OLD else "gymnasium"].make
print(json.dumps({name: [episode(make(name), int(seed)) for seed in sys.argv[1:]] for name in env_list}))
