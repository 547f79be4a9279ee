"""Wrappers, vector envs and the checker."""


class Doubled(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        return observation, 2 * reward, done, info


class Counting(Monitor):
    def step(self, action):
        observation, reward, done, info = super().step(action)
        return observation, reward + len(self.rewards), done, info


@case(Monitor)
def monitor():
    env = Subject(Walk())
    see("reset", env.reset())
    for _ in range(5):
        observation, reward, done, info = env.step(1)
    see("last", [observation, reward, done, info["episode"]["r"], info["episode"]["l"]])
    see("episodes", [env.get_episode_rewards(), env.total_steps, env.count, isinstance(env, Monitor)])


@case(Monitor, skip=["*"])
def monitor_inside():
    model = A2C("MlpPolicy", Doubled(Subject(Walk())), seed=0).learn(10)
    see("returns", [each["r"] for each in model.ep_info_buffer])
    see("subclass", steps_of(DummyVecEnv([lambda: Counting(Walk())]), 6))


@case(NoopResetEnv, FireResetEnv, EpisodicLifeEnv, MaxAndSkipEnv, ClipRewardEnv, WarpFrame, AtariWrapper)
def atari():
    env = Subject(Game())
    env.seed(1)
    see("reset", env.reset().mean())
    seen = []
    for _ in range(60):
        observation, reward, done, _info = env.step(2)
        seen.append([observation.mean(), float(reward), bool(done)])
        if done:
            env.reset()
    see("steps", seen)


@case(TimeFeatureWrapper)
def time_feature():
    env = Subject(Walk(), max_steps=4)
    see("reset", env.reset())
    observation, reward, done, _info = env.step(1)
    see("step", [observation, reward, done])


@case(ActionMasker, skip=["*"])
def masker():
    env = Subject(Walk(), lambda env: env.action_masks())
    see("reset", env.reset())
    observation, _reward, done, _info = env.step(1)
    see("step", [observation, done, env.action_masks()])


@case(IdentityEnv, BitFlippingEnv, skip=["*"])
def own_envs():
    env = Subject(1)
    see("reset", env.observation_space.contains(env.reset()))
    observation, _, _, _ = env.step(0)
    see("step", env.observation_space.contains(observation))


@case(DummyVecEnv, skip=["*"])
def vector():
    subject = Subject([Walk, lambda: Doubled(Walk())])
    see("steps", steps_of(subject, 6))
    see("tiled", subject.render(mode="rgb_array"))
    see("images", subject.get_images())
    see("attribute", subject.get_attr("count"))
    see("method", subject.env_method("action_masks"))
    infos = subject.step([0, 0])[3]
    see("timeout key", "TimeLimit.truncated" in infos[0])


@case(DummyVecEnv, skip=["*"])
def drawing():
    venv = VecNormalize(Subject([Walk]))
    venv.reset()
    see("frame", venv.render("rgb_array"))
    venv.render()
    see("shown", venv.get_attr("shown"))


@case(DummyVecEnv, SubprocVecEnv, skip=["*"])
def seeding():
    venv = make_vec_env("CartPole-v1", n_envs=2, seed=5, vec_env_cls=Subject, vec_env_kwargs=fork_if(Subject))
    see("made", [each[0].tolist() for each in steps_of(venv, 12)[1:]])
    see("result", venv.seed(7))
    see("seeded", venv.reset().tolist())
    venv.close()


def fork_if(cls):
    return {"start_method": "fork"} if cls.__name__ == "SubprocVecEnv" else {}


@case(make_vec_env, skip=["*"])
def making():
    venv = Subject("CartPole-v1", 2, seed=1, wrapper_class=Doubled)
    see("steps", steps_of(venv, 3))
    see("class", steps_of(Subject(Walk, env_kwargs={"is_discrete": True}), 6))


@case(VecNormalize, VecMonitor, VecCheckNan)
def vector_wrappers():
    subject = Subject(DummyVecEnv([Walk, Walk]))
    see("steps", steps_of(subject, 6))


@case(VecFrameStack, skip=["*"])
def stacking():
    subject = Subject(DummyVecEnv([Walk]), 3)
    see("steps", steps_of(subject, 6))


@case(VecTransposeImage, skip=["*"])
def transposing():
    see("shape", Subject(DummyVecEnv([Game])).reset().shape)


@case(check_env)
def checking():
    see("checked", Subject(Walk()))
    see("library", Subject(Monitor(Game())))


class Keyed(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.Dict({"a": env.observation_space})

    def observation(self, observation):
        return {"a": observation}


@case(VecExtractDictObs, skip=["*"])
def extracting():
    see("steps", steps_of(Subject(DummyVecEnv([lambda: Keyed(Walk())]), "a"), 5))


@case(VecEnvWrapper, skip=["*"])
def own_wrapper():
    class Negated(Subject):
        def reset(self):
            return -self.venv.reset()

        def step_wait(self):
            observations, rewards, dones, infos = self.venv.step_wait()
            return -observations, rewards, dones, infos

    see("steps", steps_of(Negated(DummyVecEnv([Walk])), 5))


@case(VecEnv, skip=["*"])
def own_vector_env():
    class Own(Subject):
        def __init__(self):
            super().__init__(1, Walk().observation_space, Walk().action_space)

        def reset(self):
            return np.zeros((1, 2), np.float32)

        def get_attr(self, attr_name, indices=None):
            raise NotImplementedError

        step_async = step_wait = close = set_attr = env_method = env_is_wrapped = seed = reset

    see("reset", Own().reset())


@case(StickyActionEnv, skip=["*"])
def sticky():
    env = Subject(Game(), 0.5)
    env.seed(1)
    env.reset()
    see("steps", [env.step(each % 4)[0].mean() for each in range(12)])
