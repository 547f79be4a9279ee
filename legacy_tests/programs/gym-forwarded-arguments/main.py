"""Trainer with callbacks and **kwargs plumbing."""
import gym

class Callback:
    def on_epoch(self, trainer): pass

class ShowStart(Callback):
    def on_epoch(self, trainer):
        print("start", trainer.eval_env.reset().round(3), trainer.eval_env.length)

class Base:
    def __init__(self, env, eval_env=None, callbacks=(), **kwargs):
        self.env, self.eval_env, self.callbacks = env, eval_env, list(callbacks)
        self.obs = None

    def begin(self, seed):
        self.env.seed(seed)
        self.eval_env.seed(seed + 1)
        self.obs = self.env.reset()

class Trainer(Base):
    def __init__(self, *args, gain=1.0, **kwargs):
        super().__init__(*args, **kwargs)
        self.gain = gain

    def fit(self):
        for epoch in range(2):
            for _ in range(30):
                self.obs, r, d, _ = self.env.step(int(self.obs[2] * self.gain > 0))
                if d:
                    self.obs = self.env.reset()
            for cb in self.callbacks:
                cb.on_epoch(self)
            print(self.obs.round(3))

config = dict(eval_env=gym.make("CartPole-v1"), callbacks=[ShowStart()], gain=2.0)
t = Trainer(gym.make("CartPole-v1"), **config)
t.begin(4)
t.fit()
