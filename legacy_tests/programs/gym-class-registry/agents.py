class Base:
    def __init__(self, env):
        self.env = env

    def train(self):
        return self.episode(self.env)

    def episode(self, env):
        raise NotImplementedError


class Greedy(Base):
    def __init__(self, seed, **kwargs):
        super().__init__(**kwargs)
        self.seed = seed

    def episode(self, env):
        env.seed(self.seed)
        return env.reset().round(3), env.theta_threshold_radians


AGENTS = {"greedy": Greedy}
