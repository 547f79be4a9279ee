import gym


class Base(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(100)

    def step(self, action):
        return 0, 0.0, False, {}


class Defaults(Base):
    def reset(self, seed=42, options={"at": 3}):
        return seed + options["at"]


class Loose(Base):
    def reset(self, **kwargs):
        return kwargs.get("seed", 5)


class Deaf(Base):
    def reset(self, *, seed=None, return_info=False, options=None):
        super().reset(seed=seed, return_info=return_info)
        return 7


class Raised(gym.Wrapper):
    def reset(self, level=0, **kwargs):
        return self.env.reset(**kwargs) + level


class Repeatable(gym.Wrapper):
    def reset(self, **kwargs):
        kwargs.setdefault("seed", 3)
        return self.env.reset(**kwargs)


class Labelled(gym.Wrapper):
    def reset(self):
        seed = "level-1"
        self.label = seed
        return self.env.reset()


def limited(env):
    return gym.wrappers.TimeLimit(env, 3)


print(limited(Defaults()).reset(), limited(Loose()).reset(), limited(Loose()).reset(seed=2), Deaf().reset())
print(limited(Raised(Deaf())).reset(level=2))
print(limited(Repeatable(gym.make("CartPole-v1"))).reset().tolist())
print(len(Labelled(gym.make("CartPole-v1")).reset()))
