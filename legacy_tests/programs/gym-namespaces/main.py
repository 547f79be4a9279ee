"""Sacred-like experiment: everything hangs on a namespace."""
import argparse
from collections import namedtuple
from types import SimpleNamespace
import gym

Task = namedtuple("Task", "name env horizon")

def build(args):
    ctx = SimpleNamespace(env=gym.make(args.env_id), returns=[])
    args.eval_env = gym.make(args.env_id)
    return ctx

def seed_all(ctx, args):
    ctx.env.seed(args.seed)
    args.eval_env.seed(args.seed + 1)

def start_states(ctx, n):
    return [ctx.env.reset() for _ in range(n)]

def describe(args):
    print(args.eval_env.reset().round(3), args.eval_env.gravity)

def play(task):
    obs, total = task.env.reset(), 0
    for _ in range(task.horizon):
        obs, r, done, _ = task.env.step(int(obs[2] > 0))
        total += r
        if done:
            break
    return total

args = argparse.Namespace(env_id="CartPole-v1", seed=3)
ctx = build(args)
seed_all(ctx, args)
print([s.round(3) for s in start_states(ctx, 2)])
describe(args)
print(play(Task("eval", args.eval_env, 100)))
