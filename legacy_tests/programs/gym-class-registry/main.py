"""Tasks and agents are looked up by name, and the base agent has a template method."""
import functools
from types import SimpleNamespace

from agents import AGENTS
from tasks import TASKS


def evaluate(env, seed):
    env.seed(seed)
    return env.reset().round(3), env.x_threshold


config = SimpleNamespace(task="pole", agent="greedy")
print(AGENTS[config.agent](seed=2, env=TASKS[config.task]()).train())
final = functools.partial(evaluate, seed=5)
print(final(TASKS[config.task]()))
