"""The classic control and toy text envs, by class and by id."""

CHOICES = [1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 1]


def action_at(env, time):
    if isinstance(env.action_space, Box):
        return np.array([2.5 * np.sin(time / 9)], np.float32)
    return (CHOICES[time % 13] + time // 7) % int(env.action_space.n)


def played(env, steps):
    """Whole episodes. Their sums show a difference in any step."""
    observations, rewards, ends, last = [first_observation(env, 3)], [], [], None
    for time in range(steps):
        last = observation, reward, done, _ = stepped(env, action_at(env, time))
        observations.append(next_observation(env) if done else observation)
        rewards.append(reward)
        ends += [time] * bool(done)
    digits = np.array(observations, np.float64) * 1e5 % 1  # The last digits count too.
    return observations[0], last, np.array(observations), np.array(rewards), ends, digits.sum()


def written(draw):
    import contextlib
    import io

    with contextlib.redirect_stdout(io.StringIO()) as text:
        draw()
    return text.getvalue()


@case(
    AcrobotEnv,
    BlackjackEnv,
    CartPoleEnv,
    CliffWalkingEnv,
    Continuous_MountainCarEnv,
    FrozenLakeEnv,
    MountainCarEnv,
    PendulumEnv,
    TaxiEnv,
)
def by_class():
    subject = Subject()
    see("episodes", played(subject, 120))
    see("bounds", subject.observation_space.high if isinstance(subject.observation_space, Box) else None)
    next_observation(subject)


def described(env):
    spec = env.spec
    see("episodes", played(env, 420))
    see("spec", (spec.id, spec.max_episode_steps, spec.reward_threshold, spec.nondeterministic))
    see("spaces", (env.observation_space, env.action_space))
    see("bounds", env.observation_space.low if isinstance(env.observation_space, Box) else None)
    see("range", env.reward_range)
    see("inner limit", env.unwrapped.spec.max_episode_steps)
    see("modes", sorted(env.metadata["render.modes" if RELEASE < "0.22" else "render_modes"]))


@case(
    "Acrobot-v1",
    "CartPole-v0",
    "CartPole-v1",
    "CliffWalking-v0",
    "MountainCar-v0",
    "MountainCarContinuous-v0",
    "Taxi-v3",
)
def by_id():
    described(gym.make(Subject))


@case("Blackjack-v0", "FrozenLake-v0", "FrozenLake8x8-v0", "Pendulum-v0", until="0.19")
def by_early_id():
    described(gym.make(Subject))


@case("Blackjack-v1", "FrozenLake-v1", "FrozenLake8x8-v1", "Pendulum-v1", since="0.21")
def by_late_id():
    described(gym.make(Subject))


@case("FrozenLake")
def rewards_alone():
    env = gym.make("FrozenLake-v0" if RELEASE < "0.19" else "FrozenLake-v1", is_slippery=False)
    first_observation(env, 0)
    see("rewards", [stepped(env, action)[1] for action in (1, 1, 2, 1, 2, 2, 2)])


@case("FrozenLake")
def planning():
    env = gym.make("FrozenLake-v0" if RELEASE < "0.19" else "FrozenLake-v1")
    see("chances", [repr(outcome) for outcome in env.P[14][2]])
    if RELEASE < "0.22":
        see("sizes", (env.nS, env.nA, env.env.nS))
        see("starts", env.isd)


@case("FrozenLake")
def random_maps():
    if RELEASE < "0.27":
        from gym.envs.toy_text.frozen_lake import generate_random_map

        see("function", generate_random_map(5, 0.6))
        see("class", FrozenLakeEnv(map_name=None).desc.tolist())
        see("id", gym.make("FrozenLake-v0" if RELEASE < "0.19" else "FrozenLake-v1", map_name=None).desc.tolist())


@case("FrozenLake")
def registered_again():
    entry_point = "gym.envs.toy_text:FrozenLakeEnv" if RELEASE < "0.27" else "gymnasium.envs.toy_text:FrozenLakeEnv"
    gym.register(id="Dry-v0", entry_point=entry_point, kwargs={"desc": ["SG"], "is_slippery": False})
    env = gym.make("Dry-v0")
    first_observation(env, 0)
    see("step", stepped(env, 2))


@case("arguments", until="0.25")
def positions():
    see("lake", FrozenLakeEnv(["SFG"], "4x4", False).P[1][2])
    see("pendulum", PendulumEnv(3.0).g)
    see("cars", (MountainCarEnv(0.01).goal_velocity, Continuous_MountainCarEnv(0.02).goal_velocity))
    see("blackjack", BlackjackEnv(True).natural)


@case("arguments")
def keywords():
    see("naturals", played(gym.make("Blackjack-v0" if RELEASE < "0.21" else "Blackjack-v1", natural=True), 300))
    see("gravity", played(gym.make("Pendulum-v0" if RELEASE < "0.21" else "Pendulum-v1", g=3.0), 50))


@case(PendulumEnv, Continuous_MountainCarEnv)
def box_actions():
    env = Subject()
    first_observation(env, 1)
    see("list", stepped(env, [0.3]))
    see("tuple of an integer", stepped(env, (1,)))
    see("float64", stepped(env, np.array([-7.0])))
    see("two numbers", stepped(env, np.array([0.5, 1.0], np.float32)))
    see("matrix", stepped(env, np.array([[0.5]])))


@case(AcrobotEnv, BlackjackEnv, CartPoleEnv, CliffWalkingEnv, FrozenLakeEnv, MountainCarEnv, TaxiEnv, skip=["*"])
def discrete_actions():
    env = Subject()
    first_observation(env, 1)
    see("int64", stepped(env, np.int64(1)))
    see("int32", stepped(env, np.int32(0)))
    see("uint8", stepped(env, np.uint8(1)))
    see("bool", stepped(env, True))
    see("no dimensions", stepped(env, np.array(1)))
    see("one element", stepped(env, np.array([1])))
    see("float", stepped(env, 1.0))


@case("CartPole")
def state_by_hand():
    env = gym.make("CartPole-v1")
    next_observation(env)
    env.unwrapped.state = (2.39, 1.0, 0.0, 0.0)
    env.unwrapped.force_mag = 5.0
    see("beyond the end", [stepped(env, 1) for _ in range(3)])
    see("state", env.unwrapped.state)
    see("count", env.steps_beyond_done if RELEASE < "0.25" else env.steps_beyond_terminated)


@case("CartPole")
def discretized():
    space = gym.make("CartPole-v0").observation_space
    see("widths", (space.high.astype(float) - space.low) / 10)
    see("is bounded", bool(space.is_bounded()))


@case("Pendulum")
def at_full_speed():
    env = gym.make("Pendulum-v0" if RELEASE < "0.21" else "Pendulum-v1")
    next_observation(env)
    env.unwrapped.state = np.array([1.0, 7.9])
    see("steps", [stepped(env, [2.0]) for _ in range(3)])


@case(CliffWalkingEnv, FrozenLakeEnv, until="0.22", skip=["*"])
def without_a_reset():
    env = Subject()
    env.seed(0)
    see("state", env.s)
    see("step", env.step(2))


@case("CliffWalking-v0", until="0.21")
def made_bare():
    env = gym.make(Subject)
    env.s = 14
    see("step", env.step(1))


@case("Blackjack-v0", until="0.21")
def dealt_by_hand():
    env = gym.make(Subject)
    env.player, env.dealer = [10, 1], [10, 10]
    see("step", env.step(0))


@case("Taxi-v3")
def placed_by_hand():
    env = gym.make(Subject).unwrapped
    env.s = env.encode(3, 1, 2, 0)
    see("parts", list(env.decode(env.s)))
    see("table", env.P[env.s])
    see("step", stepped(env, 1))


@case(CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, until="0.25", skip=["*"])
def text():
    env = Subject()
    env.s, env.lastaction = 6, None
    see("returned", env.render(mode="ansi"))
    if RELEASE < "0.22":
        see("printed", written(lambda: env.render()))


@case(CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, since="0.26", skip=["*"])
def text_by_mode():
    env = Subject(render_mode="ansi")
    played(env, 3)
    see("returned", env.render())


@case(CartPoleEnv, PendulumEnv, MountainCarEnv, TaxiEnv, until="0.26")
def subclass():
    class Costly(Subject):
        def __init__(self):
            Subject.__init__(self)
            self.cost = 0.5

        def step(self, action):
            observation, reward, done, info = super().step(action)
            return observation, reward - self.cost, done, info

    env = Costly()
    see("episodes", played(env, 60))
    see("class", isinstance(env, Subject))


@case(
    "CubeCrash-v0",
    "CubeCrashScreenBecomesBlack-v0",
    "CubeCrashSparse-v0",
    "MemorizeDigits-v0",
    since="0.21",
    until="0.22",
)
def pictures():
    env = gym.make(Subject)
    seen = [first_observation(env, 3)]
    for time in range(150):
        env.unwrapped.use_random_colors = time > 80
        picture, reward, done, _ = stepped(env, action_at(env, time))
        seen.append([(picture * wave(*picture.shape)).sum(), reward, done, done and next_observation(env).sum()])
    see("episodes", np.array(seen[1:], float))
    see("threshold", env.spec.reward_threshold)


@case(
    AcrobotEnv,
    BlackjackEnv,
    CartPoleEnv,
    CliffWalkingEnv,
    FrozenLakeEnv,
    MountainCarEnv,
    PendulumEnv,
    TaxiEnv,
    since="0.26",
    skip=["*"],
)
def frames():
    env = Subject(render_mode="rgb_array")
    played(env, 2)
    frame = env.render()
    see("frame", (np.array(frame.shape) * 1.0, frame.mean()))


@case(GuessingGame, HotterColder, KellyCoinflipEnv, KellyCoinflipGeneralizedEnv, NChainEnv, RouletteEnv)
def dropped():
    """Their episodes cannot be kept, so each must end in an error with advice."""
    see("actions", Subject().action_space)
