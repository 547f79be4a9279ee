"""The wrappers of single envs, on small envs that draw no random numbers."""


class Track(gym.Env):
    """Ends after four steps, and says which action it got."""

    observation_space = Box(-9, 9, (2,), np.float32)
    action_space = Box(np.float32([-2, 0.1]), np.float32([2, 0.7]))
    if RELEASE < "0.23":
        metadata = {"render.modes": ["rgb_array"]}
    else:
        metadata = {"render_modes": ["rgb_array"], "render_fps": 1000}
    if RELEASE >= "0.26":
        render_mode = "rgb_array"
    steps = resets = 0

    def look(self):
        return np.float32([self.steps * 0.7 + self.resets, -1 / (1 + self.steps)])

    if RELEASE < "0.26":

        def reset(self):
            self.steps, self.resets = 0, self.resets + 1
            return self.look()

        def step(self, action):
            self.steps += 1
            return self.look(), 0.1 * self.steps, self.steps == 4, {"got": action}

        def render(self, mode="human"):
            return picture(self.steps + self.resets)

    else:

        def reset(self, *, seed=None, options=None):
            self.steps, self.resets = 0, self.resets + 1
            return self.look(), {}

        def step(self, action):
            self.steps += 1
            return self.look(), 0.1 * self.steps, self.steps == 4, False, {"got": action}

        def render(self):
            return picture(self.steps + self.resets)


def picture(shift):
    return (np.abs(wave(6, 4, 3)) * 200 + shift).astype(np.uint8)


class Film(Track):
    observation_space = Box(0, 255, (6, 4, 3), np.uint8)

    def look(self):
        return picture(self.steps)


class Parts(Track):
    observation_space = Dict(
        [("z", Box(-9, 9, (2,), np.float32)), ("m", Discrete(5)), ("a", Box(0, 9, (1,), np.int64))]
    )

    def look(self):
        return {"z": np.float32([self.steps, 0.3]), "m": self.steps, "a": np.array([self.resets])}


class Cells(Track):
    observation_space = Discrete(5)

    def look(self):
        return self.steps


class Dials(Track):
    observation_space = Tuple([MultiDiscrete([5, 2]), MultiBinary(2), Box(0, 9, (1,), np.float64)])

    def look(self):
        return np.array([self.steps, 1]), np.int8([1, 0]), np.array([0.1])


def episodes_of(env, action=(0.5, 0.3), steps=6):
    """The spaces, and a second episode after the first."""
    seen = {"observation_space": env.observation_space, "action_space": env.action_space, "reset": env.reset()}
    for at in range(steps):
        if RELEASE < "0.26":
            observation, reward, done, info = env.step(action)
        else:
            observation, reward, terminated, truncated, info = env.step(action)
            done = terminated or truncated
        if "episode" in info:
            info["episode"]["t"] = np.shape(info["episode"]["t"])
        seen[at] = {"observation": observation, "reward": reward, "done": done, "info": info}
        if done:
            seen["again"] = env.reset()
    return seen


@case(Wrapper, OrderEnforcing, ClipAction, FlattenObservation, NormalizeObservation, NormalizeReward)
def vectors():
    subject = Subject(Track())
    see("episodes", episodes_of(subject, np.float32([3, 0.3])))
    see("name", str(subject))


@case(TimeAwareObservation, AutoResetWrapper, StepAPICompatibility, RenderCollection, HumanRendering)
def plain():
    subject = Subject(Track())
    see("episodes", episodes_of(subject))
    if RELEASE >= "0.26":
        see("frames", subject.render())
        see("frames again", subject.render())


@case(NormalizeObservation, NormalizeReward, values={"gamma": [0.5], "epsilon": [0]})
def through_time_limits():
    env = Subject(TimeLimit(Track(), 2))
    see("episodes", episodes_of(env))


@case(NormalizeObservation, FlattenObservation)
def images():
    see("episodes", episodes_of(Subject(Film()), steps=2))


@case(NormalizeObservation)
def saved_statistics():
    env, other = Subject(Track()), Subject(Track())
    episodes_of(env)
    other.obs_rms = env.obs_rms
    see("moments", [other.obs_rms.mean, other.obs_rms.var, other.obs_rms.count, other.normalize(np.ones((1, 2)))])


@case(NormalizeReward)
def float32_rewards():
    see("episodes", episodes_of(Subject(TransformReward(Track(), np.float32))))


@case(RecordEpisodeStatistics, values={"deque_size": [1]})
def statistics():
    env = Subject(Track())
    see("episodes", episodes_of(env, steps=9))
    see("queues", [env.return_queue, env.length_queue])
    if RELEASE < "0.19":
        see("running", [env.episode_return, env.episode_length])
    else:
        see("running", [env.episode_returns, env.episode_lengths, int(env.episode_count), env.num_envs])


@case(RecordEpisodeStatistics)
def float32_sums():
    see("episodes", episodes_of(Subject(TransformReward(Track(), np.float32))))


@case(RecordEpisodeStatistics, until="0.27")
def clock():
    import time

    env = Subject(TimeLimit(Track(), 1))
    time.sleep(0.3)
    env.reset()
    see("since it was made", env.step((0, 0))[-1]["episode"]["t"] > 0.25)


@case(RecordEpisodeStatistics, until="0.27")
def twice():
    see("episodes", episodes_of(Subject(TransformReward(Subject(Track()), lambda reward: -reward))))


@case(TimeLimit, values={"max_episode_steps": [4, 3.0]})
def limit():
    subject = Subject(Track(), max_episode_steps=2)
    see("episodes", episodes_of(subject))
    see("counts", [subject._elapsed_steps, int(subject._max_episode_steps)])


@case(TimeLimit, until="0.27")
def limit_of_the_spec():
    see("steps", Subject(gym.make("CartPole-v1"))._max_episode_steps)


@case(TimeLimit, since="0.13", until="0.25")
def nested():
    env = Subject(Subject(Track(), 1), 1)
    env.reset()
    see("reason", env.step((0, 0))[3]["TimeLimit.truncated"])


@case(TimeLimit)
def other_numbers():
    see("numpy", episodes_of(Subject(Track(), np.int64(2)), steps=2))
    see("none", episodes_of(Subject(Track(), float("inf")), steps=2))


@case(TimeLimit, until="0.26")
def keywords_of_reset():
    class Placed(Track):
        def reset(self, start=0):
            self.steps = start
            return self.look()

    see("passed on", ClipAction(Subject(Placed(), 3)).reset(start=2))
    see("around", TransformObservation(Placed(), abs).reset(start=2))


@case(Monitor, until="0.23", skip=["*"])
def monitored():
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        env = Subject(gym.make("MountainCar-v0"), folder, video_callable=False)
        for _ in range(2):
            env.reset()
            while not env.step(0)[2]:
                pass
        see("counts", [env.get_episode_rewards(), env.get_episode_lengths(), env.get_total_steps(), env.episode_id])
        env.close()


@case(PassiveEnvChecker, since="0.26")
def checked():
    see("episodes", episodes_of(Subject(Track())))


@case(EnvCompatibility, since="0.26")
def around_an_old_env():
    class Old:
        observation_space = action_space = Discrete(2)

        def reset(self):
            return 0

        def step(self, action):
            return 1, 0.5, True, {"TimeLimit.truncated": True}

    see("episodes", episodes_of(Subject(Old()), 0, 1))


@case(OrderEnforcing)
def too_early():
    if RELEASE >= "0.26":
        refuses("render", Subject(Track()).render())
    refuses("step", Subject(Track()).step((0, 0)))


@case(RescaleAction)
def rescaled():
    subject = Subject(Track(), -1, 1)
    see("edge", episodes_of(subject, np.float32([1, 1]), 1))
    see("list", episodes_of(subject, [0.3, -1], 1))
    see("bounds as lists", episodes_of(Subject(Track(), np.array([0, -3.0]), np.array([1, 3.0])), np.ones(2), 1))
    refuses("outside", subject.step(np.float32([2, 0])))


@case(TransformObservation, TransformReward)
def transformed():
    subject = Subject(Track(), f=lambda value: value * 2)
    see("episodes", episodes_of(subject))
    see("function", subject.f(2))


@case(GrayScaleObservation)
def grey():
    subject = Subject(Film())
    see("episodes", episodes_of(subject, steps=2))


@case(ResizeObservation, values={"shape": [[3, 2], (2, 3)]})
def resized():
    subject = Subject(Film(), shape=3)
    see("episodes", episodes_of(subject, steps=2))


@case(FrameStack, skip=["lz4_compress"])
def stacked():
    subject = Subject(Film(), num_stack=3)
    see("episodes", episodes_of(subject))
    stack = subject.observation(None) if RELEASE >= "0.24" else subject.reset()
    see("lazy", [isinstance(stack, LazyFrames), len(stack), stack[0] is stack[1], stack.shape, stack[1:]])


@case("pipeline")
def grey_resized_scaled_and_stacked():
    env = ResizeObservation(GrayScaleObservation(Film()), 2)
    see("episodes", episodes_of(FrameStack(TransformObservation(env, lambda frame: frame / 255.0), 2), steps=2))


@case(FilterObservation, values={"filter_keys": [["a", "z"], {"m"}]})
def filtered():
    subject = Subject(Parts())
    see("episodes", episodes_of(subject, steps=1))
    see("flat", episodes_of(FlattenObservation(subject), steps=1))
    refuses("unknown key", FilterObservation(Parts(), ["b"]))


@case(FlattenObservation)
def flattened():
    see("dict", episodes_of(Subject(Parts()), steps=1))
    see("discrete", episodes_of(Subject(Cells()), steps=1))
    see("tuple", episodes_of(Subject(Dials()), steps=1))


@case(FlattenObservation)
def flattened_truths():
    class Truths(Cells):
        def look(self):
            return self.steps == 1

    see("episodes", episodes_of(Subject(Truths()), steps=1))


@case(PixelObservationWrapper, values={"pixel_keys": [("side", "front")]})
def pixels():
    subject = Subject(Track())
    see("episodes", episodes_of(subject, steps=1))
    see("beside a dict", episodes_of(PixelObservationWrapper(Parts(), pixels_only=False), steps=1))


@case(RecordVideo)
def triggers():
    import tempfile

    asked = []
    with tempfile.TemporaryDirectory() as folder:
        if RELEASE < "0.26":
            env = Subject(gym.make("CartPole-v1"), folder, episode_trigger=asked.append)
        else:
            env = Subject(gym.make("CartPole-v1", render_mode="rgb_array"), folder, episode_trigger=asked.append)
        env.reset()
        env.step(0)
        env.reset()
        see("asked", asked)


@case(ObservationWrapper)
def own_observations():
    class Own(Subject):
        def __init__(self, env):
            super().__init__(env)
            self.observation_space = Box(0, 1, (1,), np.float64)

        def observation(self, observation):
            return np.array([self.steps / 4])

    subject = Own(Track())
    see("episodes", episodes_of(subject))


@case(ActionWrapper)
def own_actions():
    class Own(Subject):
        def action(self, action):
            return -np.array(action)

        def reverse_action(self, action):
            return self.action(action)

    subject = Own(Track())
    see("episodes", episodes_of(subject))
    see("reversed", subject.reverse_action([1]))


@case(RewardWrapper)
def own_rewards():
    class Own(Subject):
        def __init__(self, env):
            super().__init__(env)
            self.reward_range = (0, 1)

        def reward(self, reward):
            return min(reward, 0.25)

    subject = Own(Track())
    see("episodes", episodes_of(subject))


@case(Wrapper, until="0.21")
def own_constructor():
    class Own(Subject):
        def __init__(self, env):
            self.env, self.action_space, self.observation_space = env, env.action_space, env.observation_space

    env = Own(Track())
    see("episodes", episodes_of(env, steps=1))
    see("spec", env.spec)


@case(ObservationWrapper)
def own_private_names():
    class Own(Subject):
        def __init__(self, env):
            super().__init__(env)
            self._observation_space, self._action_space = env.observation_space, Discrete(2)
            self.observation_space = Box(-1, 1, (2,), np.float32)

        def observation(self, observation):
            return observation / self._observation_space.high

    see("episodes", episodes_of(Own(Track()), steps=1))


@case(Wrapper)
def own_step():
    class Own(Subject):
        def step(self, action):
            self.env.step(action)
            return super().step(action)

        def reset(self, **kwargs):
            self.count = self.resets
            return self.env.reset(**kwargs)

    env = Own(TimeLimit(Track(), 3))
    see("episodes", episodes_of(env, steps=3))
    env.steps = 7
    see("layers", [env.count, env.steps, env.env.steps, env.unwrapped.steps, Own.class_name()])


@case("copies")
def copied_and_pickled():
    import copy
    import pickle

    env = FrameStack(RecordEpisodeStatistics(ClipAction(TimeLimit(Track(), 3))), 2)
    episodes_of(env, steps=1)
    see("copy", episodes_of(copy.deepcopy(env), steps=1))
    see("pickle", episodes_of(pickle.loads(pickle.dumps(env)), steps=1))


@case(Wrapper, until="0.26")
def around_a_class():
    see("wrapped", Subject(Track).env is Track)


@case("routes")
def subclass_list_and_partial():
    import functools

    class Darker(GrayScaleObservation):
        def __init__(self, env):
            super().__init__(env, keep_dim=True)

        def observation(self, observation):
            return super().observation(observation) // 2

    env = Film()
    for wrap in [Darker, functools.partial(ResizeObservation, shape=2), functools.partial(FrameStack, num_stack=2)]:
        env = wrap(env)
    see("episodes", episodes_of(env, steps=2))
    see("class", isinstance(env, gym.wrappers.FrameStack))
