"""Transforms that remember earlier steps, take steps of their own, or work on whole trajectories."""


def drive_batch(env):
    policy = steering(wave(2, 2))
    see("observation_spec", env.observation_spec)
    see("rollout", env.rollout(6, policy, break_when_any_done=False))


@case(CatFrames, since="0.0.3", values={"padding": ["zeros", "constant"], "out_keys": [["frames"]]})
def frames():
    subject = Subject(3, -1, in_keys=["observation"])
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(CatFrames, since="0.1", values={"padding": ["zeros", "constant"]})
def frames_of_data():
    subject = Subject(3, -1, in_keys=["observation", ("next", "observation")])
    see("called", subject(episodes()))
    see("inverse", subject.inv(episodes()))
    see("sampled", through_buffer(subject.clone(), episodes()))


@case(CatFrames, since="0.1", skip=["*"])
def frames_of_batch():
    drive_batch(TransformedEnv(SerialEnv(2, Toy), Subject(3, -3, in_keys=["image"])))


@case(CatFrames, since="0.5", skip=["*"])
def frames_nested():
    drive_team(TransformedEnv(Team(), Subject(3, -1, in_keys=[("agents", "position")], reset_key="_reset")))


@case(TimeMaxPool, since="0.1", values={"out_keys": [["pooled"]]})
def pooled():
    subject = Subject(in_keys=["observation"], T=2)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(VecNorm, VecNormV2, since="0.0.3", values={"decay": [1.0], "out_keys": [["scaled", "scaled_reward"]]})
def running():
    subject = Subject(in_keys=["observation", "reward"], decay=0.9, eps=0.01)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(VecNorm, VecNormV2, since="0.1", skip=["*"])
def frozen():
    subject = Subject(in_keys=["observation"], decay=0.9, eps=0.01)
    env = TransformedEnv(Toy(), subject)
    env.rollout(4, pushing())
    see("fixed", subject.to_observation_norm()(entries()))
    if RELEASE >= "0.5":
        see("copy", TransformedEnv(Toy(), subject.frozen_copy()).rollout(3, pushing()))


@case(VecNorm, VecNormV2, since="0.1")
def running_on_batch():
    drive_batch(TransformedEnv(SerialEnv(2, Toy), Subject(in_keys=["observation"], decay=0.9, eps=0.01)))


@case(RewardSum, since="0.1")
def summed():
    subject = Subject()
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    drive_batch(TransformedEnv(SerialEnv(2, Toy), RewardSum()))


@case(RewardSum, since="0.5", skip=["*"])
def summed_data():
    subject = Subject(in_keys=[("next", "reward")], out_keys=["total"])
    see("called", subject(episodes()))


@case(RewardSum, since="0.5")
def summed_nested():
    drive_team(TransformedEnv(Team(), Subject(in_keys=[("agents", "reward")], out_keys=[("agents", "total")])))


@case(TargetReturn, since="0.1", values={"mode": ["constant"]})
def target():
    subject = Subject(10.0)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(StepCounter, since="0.1", values={"max_steps": [None], "truncated_key": ["done"], "step_count_key": ["steps"]})
def counted():
    subject = Subject(max_steps=3)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    see("done", env.rollout(6, pushing())["next", "done"])


@case(StepCounter, InitTracker, TrajCounter, since="0.1", skip=["*"])
def counted_on_batch():
    drive_batch(TransformedEnv(SerialEnv(2, Toy), Subject()))


@case(StepCounter, since="0.5")
def counted_nested():
    drive_team(TransformedEnv(Team(), Subject(max_steps=3)))


@case(InitTracker, TrajCounter, since="0.1", values={"init_key": ["first"]})
def tracked():
    subject = Subject()
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(InitTracker, since="0.5")
def tracked_nested():
    drive_team(TransformedEnv(Team(), Subject()))


@case(Timer)
def timed():
    env = TransformedEnv(Toy(), Subject())
    see("shapes", {key: value.shape for key, value in env.rollout(2, pushing()).items(True, True)})


@case(TensorDictPrimer, since="0.0.3", values={"default_value": [2.0]})
def primed():
    subject = Subject(hidden=UnboundedContinuous(shape=torch.Size([3])))
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    if RELEASE >= "0.1":
        see("called", TensorDictPrimer(hidden=UnboundedContinuous(shape=(3,)))(TensorDict({}, [])))


@case(TensorDictPrimer, since="0.0.3", skip=["*"])
def primed_integers():
    env = TransformedEnv(Toy(), Subject(count=Bounded(0, 9, shape=torch.Size([1]), dtype=torch.int64)))
    see("reset", env.reset()["count"])


@case(TensorDictPrimer, since="0.1", until="0.8", skip=["*"])
def primed_batch():
    primer = Subject(hidden=UnboundedContinuous(shape=(2, 3)))
    drive_batch(TransformedEnv(SerialEnv(2, Toy), primer))


@case(TensorDictPrimer, since="0.5", until="0.8", skip=["*"])
def primed_batch_by_one():
    primer = Subject(hidden=UnboundedContinuous(shape=(3,)))
    drive_batch(TransformedEnv(SerialEnv(2, Toy), primer))


@case(gSDENoise, since="0.0.3", values={"state_dim": [None]})
def noise():
    subject = Subject(state_dim=3, action_dim=2)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(FrameSkipTransform, since="0.1")
def skipped():
    subject = Subject(2)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(FrameSkipTransform, since="0.1")
def skipped_after_scaling():
    scaling = ObservationNorm(0.5, 2.0, in_keys=[], in_keys_inv=["action"])
    drive(TransformedEnv(Toy(), Compose(scaling, Subject(2))), pushing())


@case(NoopResetEnv, since="0.0.3")
def idled():
    subject = Subject(noops=2, random=False)
    env = TransformedEnv(Toy(), subject)
    see("reset", env.reset().exclude("observation", "received", "action"))
    see("rollout", env.rollout(6, pushing())["next", "other"])


@case(ConditionalSkip)
def left_out():
    subject = Subject(lambda data: data["other"][0] > 0.9)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ConditionalPolicySwitch)
def switched():
    subject = Subject(steering(wave(2)), lambda data: data["other"][0] > 0.9)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(MultiAction)
def several_actions():
    subject = Subject()
    env = TransformedEnv(Toy(), subject)
    see("step", env.step(env.reset().set("action", wave(3, 2))))


@case(AutoResetTransform, values={"fill_float": [0.0]})
def resetting_itself():
    subject = Subject()
    env = AutoResetEnv(Toy(), subject)
    see("rollout", env.rollout(6, pushing(), break_when_any_done=False))


@case(VecGymEnvTransform)
def vectorized():
    subject = Subject()
    env = TransformedEnv(SerialEnv(2, Toy), Compose(SelectTransform("observation"), subject))
    see("rollout", env.rollout(6, steering(wave(2, 2))))


@case(EndOfLifeTransform)
def lives():
    subject = Subject(eol_attribute="time")
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(DreamerDecoder)
def decoded():
    base = Toy()
    base.obs_decoder = TensorDictModule(torch.square, ["observation"], ["observation"])
    drive(TransformedEnv(base, Subject()), pushing())


@case(KLRewardTransform, until="0.9", values={"coef": [0.5]})
def penalized():
    network = nn.Sequential(fixed(nn.Linear(3, 4)), NormalParamExtractor())
    module = TensorDictModule(network, ["observation"], ["loc", "scale"])
    actor = ProbabilisticActor(module, ["loc", "scale"], distribution_class=IndependentNormal, return_log_prob=True)
    transform = Subject(actor, **(dict(action_key="action") if RELEASE >= "0.8" else {}))
    data = episodes().set("sample_log_prob", wave(2, 5)).set("action_log_prob", wave(2, 5))
    see("called", transform(data)["next", "reward"])


@case(Reward2GoTransform, since="0.1", values={"out_keys": [["return"]]})
def to_go():
    subject = Subject(gamma=0.9)
    see("inverse", subject.inv(episodes()))
    see("sampled", through_buffer(subject, episodes()))


@case(Reward2GoTransform, since="0.1")
def to_go_truncated():
    data = episodes()
    data["next", "truncated"] = torch.arange(10).reshape(2, 5, 1) == 6
    see("inverse", Subject(gamma=0.9).inv(data))


@case(RandomCropTensorDict, since="0.1", values={"mask_key": ["valid"]})
def cropped():
    subject = Subject(3)
    data = TensorDict({"time": torch.arange(5).repeat(60, 1), "valid": torch.ones(60, 5, dtype=torch.bool)}, [60, 5])
    see("starts", subject(data)["time"][:, 0].unique())


@case(MultiStepTransform, values={"n_steps": [1]})
def several_steps():
    subject = Subject(n_steps=2, gamma=0.9)
    buffer = ReplayBuffer(storage=LazyTensorStorage(20), transform=subject)
    for row in episodes().unbind(0):
        buffer.extend(row)
    see("stored", buffer[:])


@case(BurnInTransform, values={"burn_in": [0]})
def burnt_in():
    module = TensorDictModule(fixed(nn.Linear(3, 3)), ["observation"], [("next", "hidden")])
    data = episodes().set("hidden", torch.zeros(2, 5, 3))
    see("called", Subject([module], burn_in=2)(data))


@case(TopKRewardSelector)
def best():
    subject = Subject(total_dialog_turns=3, topk_size=1, prompt_key="prompt", verbose=False)
    for reward in (1.0, 3.0, 2.0):
        outcome = TensorDict({"reward": torch.full((1, 1, 1), reward), "done": torch.ones(1, 1, dtype=torch.bool)}, [1])
        kept = subject.inv(TensorDict({"prompt": "a question", "next": outcome}, [1]))
    see("kept", kept["next", "reward"])
