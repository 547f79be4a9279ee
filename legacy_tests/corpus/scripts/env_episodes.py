"""Prints, as JSON, a digest of the seeded steps of some envs: `env_episodes.py PACKAGE ID...`.

It is written for gym before 0.26, and is migrated with the package.
"""

import hashlib
import importlib
import json
import random
import sys
import traceback

import gym
import numpy as np

STEPS = 250


def text_of(value):
    if isinstance(value, dict):
        return str([(key, text_of(each)) for key, each in value.items()])
    if isinstance(value, (list, tuple)):
        return str([text_of(each) for each in value])
    array = np.asarray(value)
    if array.dtype.kind == "f":
        return f"{array.dtype} {array.shape} {(array.astype(float).round(4) + 0.0).tolist()}"
    return f"{array.dtype} {array.shape} {hashlib.sha256(array.tobytes()).hexdigest()}"


def episodes(name):
    random.seed(1)
    np.random.seed(1)
    env = gym.make(name)
    env.seed(2)
    env.action_space.seed(3)
    digest, total, ends = hashlib.sha256(text_of(env.reset()).encode()), 0.0, []
    for step in range(STEPS):
        observation, reward, done, _ = env.step(env.action_space.sample())
        digest.update(text_of(observation).encode())
        total += float(np.sum(reward))
        if np.all(done):
            ends.append(step)
            digest.update(text_of(env.reset()).encode())
    return {"observations": digest.hexdigest()[:12], "return": f"{total:.5g}", "ends": ends}


importlib.import_module(sys.argv[1])
results = {}
for name in sys.argv[2:]:
    try:
        results[name] = episodes(name)
    except Exception:
        results[name] = traceback.format_exc()
print(json.dumps(results))
