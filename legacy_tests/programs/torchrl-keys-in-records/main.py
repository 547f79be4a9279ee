"""Keys through small helpers, flags and tables."""
import argparse
import contextlib
import enum
from collections import namedtuple
from dataclasses import dataclass, field

from torchrl.envs.libs.gym import GymEnv

Columns = namedtuple("Columns", "before after")


@dataclass
class Report:
    end: str
    logged: list = field(default_factory=lambda: ["reward", "done"])


class Key(str, enum.Enum):
    DONE = "done"


def totals(td, *keys, **renamed):
    return [round(td[key].float().sum().item()) for key in (*keys, *renamed.values())]


def policy(td):
    td["action"] = -td["observation"][..., 2:].clamp(-2, 2)
    return td


parser = argparse.ArgumentParser()
parser.add_argument("--stop-key", default="done")
args = parser.parse_args([])
with contextlib.redirect_stdout(None):  # The old GymEnv prints a notice.
    env = GymEnv("Pendulum-v1")
env.set_seed(3)
data = env.rollout(200, policy)

columns, report = Columns("observation", "next_observation"), Report("done")
last = lambda td, key: td[key][-1].item()
print(round((data[columns.after] - data[columns.before])[:5].abs().sum().item(), 2))
print(last(data, report.end), totals(data, *report.logged), totals(data, episodes="done"))
print(data[Key.DONE.value].sum().item(), data[args.stop_key].sum().item())
print([round(data[key].float().sum().item()) for key in "reward done".split()])
