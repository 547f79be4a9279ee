"""Small envs, and what is read from a model."""


class Walk(gym.Env):
    """It has no random numbers, and torch's categorical draws have changed, so its actions are continuous."""

    metadata = {"render.modes": ["human", "rgb_array"]}  # noqa: RUF012

    def __init__(self, is_discrete=False):
        self.observation_space = gym.spaces.Box(-9, 9, (2,), np.float32)
        self.action_space = gym.spaces.Discrete(2) if is_discrete else gym.spaces.Box(-1, 1, (1,), np.float32)
        self.place, self.count, self.shown = 0.0, 0, 0

    def reset(self):
        self.place, self.count = 0.5, 0
        return np.array([self.place, 0], np.float32)

    def step(self, action):
        self.place, self.count = self.place + float(np.sum(action)) - 0.25, self.count + 1
        return np.array([self.place, self.count], np.float32), self.place, self.count == 5, {}

    def render(self, mode="human"):
        self.shown += mode == "human"
        return np.full((2, 3, 3), self.count, np.uint8) if mode == "rgb_array" else None

    def action_masks(self):
        return [self.count == 2, self.count != 2]


class Lives:
    def __init__(self):
        self.left = 3

    def lives(self):
        return self.left


class Game(gym.Env):
    """What the Atari wrappers need of an env."""

    def __init__(self):
        self.observation_space = gym.spaces.Box(0, 255, (6, 6, 3), np.uint8)
        self.action_space = gym.spaces.Discrete(4)
        self.ale, self.count = Lives(), 0
        self.seed(0)

    def seed(self, seed=None):
        self.np_random, seed = gym.utils.seeding.np_random(seed)
        return [seed]

    def get_action_meanings(self):
        return ["NOOP", "FIRE", "UP", "DOWN"]

    def reset(self):
        self.count, self.ale.left = 0, 3
        return np.zeros((6, 6, 3), np.uint8)

    def step(self, action):
        self.count += 1
        self.ale.left = 3 - self.count // 50
        return np.full((6, 6, 3), self.count + action, np.uint8), 2.0, self.count >= 150, {}


def weights(model):
    """Their names and order differ between releases."""
    return sorted(float(each.abs().sum()) for each in model.policy.parameters())


def steps_of(venv, count):
    seen = [venv.reset()]
    for _ in range(count):
        observations, rewards, dones, infos = venv.step(np.ones(venv.num_envs, int))
        seen.append((observations, rewards, dones, [each.get("terminal_observation") for each in infos]))
    return seen
