import argparse
from dataclasses import dataclass
from typing import Callable, Optional

import gym
import numpy as np


@dataclass
class Config:
    env_id: str = "CartPole-v0"
    seed: int = 3
    env_fn: Optional[Callable[[], gym.Env]] = None


class Trainer:
    def __init__(self, cfg):
        self.cfg = cfg
        self.env, self.eval_env = cfg.env_fn(), cfg.env_fn()
        for offset, e in enumerate((self.env, self.eval_env)):
            e.seed(cfg.seed + offset)
            e.action_space.seed(cfg.seed)
        self.obs, self.ret, self.done = self.env.reset(), 0, False

    @property
    def horizon(self):
        return getattr(self.env, "_max_episode_steps", None) or self.env.spec.max_episode_steps

    def collect(self, n):
        for _ in range(n):
            self.obs, r, self.done, _ = self.env.step(self.env.action_space.sample())
            self.ret += r
            if self.done:
                print("train", self.ret)
                self.obs, self.ret = self.env.reset(), 0

    def evaluate(self):
        o, d, n = self.eval_env.reset(), False, 0
        while not d:
            o, _, d, _ = self.eval_env.step(int(o[2] + o[3] > 0))
            n += 1
        return n


cfg = Config(env_fn=lambda: gym.make("CartPole-v0"))
t = Trainer(cfg)
print(t.horizon)
for _ in range(2):
    t.collect(50)
    print(t.evaluate())
