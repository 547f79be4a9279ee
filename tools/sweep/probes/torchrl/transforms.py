"""Transforms of observations, rewards and actions."""


def pushing():
    return steering(wave(2, phase=1.0))


def entries():
    data = TensorDict({"observation": wave(2, 3), "other": wave(2, 2), "action": wave(2, 2, phase=1.0)}, [2])
    data["pixels"], data["image"] = (wave(2, 4, 5, 3) * 100 + 120).to(torch.uint8), wave(2, 3, 4, 5).abs()
    data["precise"], data["gain"] = wave(2, 2).double(), wave(2, 1, phase=4.0) * 3
    return data


def apply_alone(transform):
    see("called", transform(entries()))
    see("inverse", transform.inv(entries()))
    if RELEASE >= "0.1":
        see("sampled", through_buffer(transform.clone(), entries()))


@case(ObservationNorm, since="0.0.3", values={"out_keys": [["scaled"]], "eps": [0.5]})
def in_env():
    subject = Subject(loc=wave(3), scale=wave(3, phase=1.0).abs() + 0.1, in_keys=["observation"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ObservationNorm, since="0.0.3", values={"out_keys": [["scaled"]]})
def measured():
    subject = Subject(in_keys=["other"])
    env = TransformedEnv(Toy(), subject)
    subject.init_stats(8)
    see("statistics", [subject.loc, subject.scale])
    see("reset", env.reset())


@case(ObservationNorm, since="0.1")
def measured_images():
    subject = Subject(in_keys=["image"])
    env = TransformedEnv(SerialEnv(2, Toy), subject)
    subject.init_stats(8, reduce_dim=(0, 1, 3, 4), cat_dim=1, keep_dims=(3, 4))
    see("statistics", [subject.loc, subject.scale])
    see("reset", env.reset()["image"])


@case(ObservationNorm, since="0.1")
def on_action():
    subject = Subject(loc=0.5, scale=2.0, in_keys=[], in_keys_inv=["action"])
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ObservationNorm, since="0.1", skip=["*"])
def other_inverse_key():
    if RELEASE < "0.7":
        subject = Subject(loc=0.5, scale=2.0, in_keys=[], in_keys_inv=["push"], out_keys_inv=["action"])
    else:
        subject = Subject(loc=0.5, scale=2.0, in_keys=[], in_keys_inv=["action"], out_keys_inv=["push"])
    env = TransformedEnv(Toy(), subject)
    drive(env, steering(wave(2, phase=1.0), "push"))


@case(ObservationNorm, since="0.0.3", until="0.1", skip=["*"])
def missing_key():
    env = TransformedEnv(Toy(), Subject(loc=0.5, scale=2.0, in_keys=["observation", "absent"]))
    drive(env, pushing())


@case(ObservationNorm, since="0.5")
def nested():
    subject = Subject(loc=0.5, scale=2.0, in_keys=[("agents", "position")], in_keys_inv=[("agents", "action")])
    drive_team(TransformedEnv(Team(), subject))


@case(ToTensorImage, since="0.0.3", values={"dtype": [torch.float64], "out_keys": [["frame"]]})
def pictures():
    subject = Subject()
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ToTensorImage, since="0.0.3", skip=["*"])
def float_pictures():
    see("called", Subject()(TensorDict({"pixels": wave(4, 5, 3).abs() * 255}, [])))


@case(GrayScale, since="0.0.3", values={"out_keys": [["gray"]]})
def gray():
    subject = Subject(in_keys=["image"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


# These need torchvision.
@case(Resize, CenterCrop, Crop, since="0.0.3")
def resized():
    subject = Subject(2, 3, in_keys=["image"])
    called = subject(entries())
    see("called", called)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(R3MTransform, VIPTransform, VIPRewardTransform, since="0.0.3", skip=["*"])
def embedded():
    transform = Subject("resnet50", in_keys=["pixels"], size=8, download=False)
    called = transform.eval()(entries())
    see("shapes", {key: value.shape for key, value in called.items()})


@case(FlattenObservation, since="0.0.3", values={"out_keys": [["flat"]]})
def flattened():
    subject = Subject(-2, -1, in_keys=["image"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(FlattenObservation, since="0.0.3", skip=["*"])
def flattened_from_front():
    subject = Subject(0, 1, in_keys=["image"], **(dict(allow_positive_dim=True) if RELEASE >= "0.1" else {}))
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(UnsqueezeTransform, since="0.0.3", values={"out_keys": [["wide"]]})
def unsqueezed():
    subject = Subject(-2, in_keys=["observation"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(UnsqueezeTransform, since="0.0.3", skip=["*"])
def unsqueezed_in_front():
    subject = Subject(0, in_keys=["observation"], **(dict(allow_positive_dim=True) if RELEASE >= "0.1" else {}))
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(SqueezeTransform, since="0.1")
def squeezed():
    subject = Subject(-2, in_keys=["observation"])
    env = TransformedEnv(Toy(), Compose(UnsqueezeTransform(-2, in_keys=["observation"]), subject))
    drive(env, pushing())


@case(UnsqueezeTransform, SqueezeTransform, since="0.1", skip=["*"])
def action_shape():
    env = TransformedEnv(Toy(Bounded(-1.0, 2.0, shape=(2, 1))), Subject(-1, in_keys_inv=["action"]))
    see("action_spec", env.action_spec)
    see("inverse", env.transform.inv(TensorDict({"action": wave(2, 1)}, [])))


@case(PermuteTransform, values={"out_keys": [["turned"]]})
def permuted():
    subject = Subject((-1, -3, -2), in_keys=["image"], in_keys_inv=[])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ClipTransform, values={"high": [None], "out_keys": [["clipped", "clipped_reward"]]})
def clipped():
    subject = Subject(in_keys=["observation", "reward"], in_keys_inv=["action"], low=-0.5, high=0.25)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    see("bounds", env.reward_spec)
    apply_alone(ClipTransform(in_keys=["gain"], in_keys_inv=["action"], low=-0.5, high=0.25))


@case(SignTransform, values={"out_keys": [["signs", "reward_sign"]]})
def signs():
    subject = Subject(in_keys=["observation", "reward"], in_keys_inv=["action"])
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    see("bounds", env.reward_spec)
    apply_alone(SignTransform(in_keys=["gain"], in_keys_inv=["action"]))


@case(SignTransform, until="0.7")
def signs_under_other_key():
    see("inverse", Subject(in_keys_inv=["action"], out_keys_inv=["other"]).inv(entries()))


@case(DoubleToFloat, since="0.0.3", values={"out_keys": [["single"]]})
def cast():
    subject = Subject(in_keys=["precise"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(DoubleToFloat, since="0.0.3")
def cast_action():
    spec = Bounded(-1.0, 2.0, shape=torch.Size([2]), dtype=torch.float64)
    drive(TransformedEnv(Toy(spec), Subject(in_keys=["precise"], in_keys_inv=["action"])), pushing())


@case(DoubleToFloat, since="0.5")
def cast_all():
    apply_alone(Subject())
    drive(TransformedEnv(Toy(), Subject()), pushing())


@case(DTypeCastTransform, values={"in_keys": [["pixels"]]})
def cast_integers():
    subject = Subject(torch.uint8, torch.float32)
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(DeviceCastTransform, values={"in_keys": [["observation"]]})
def moved():
    subject = Subject("cpu", "cpu")
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(CatTensors, since="0.0.3", values={"out_key": ["observation"]})
def joined():
    subject = Subject(in_keys=["other", "observation"])
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(CatTensors, since="0.5")
def joined_nested():
    subject = Subject([("agents", "received"), ("agents", "position")], out_key=("agents", "observation"))
    drive_team(TransformedEnv(Team(), subject))


@case(Stack)
def stacked():
    subject = Subject(["other", "received"], "both")
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ExcludeTransform, SelectTransform, since="0.1")
def chosen():
    subject = Subject("observation", "pixels")
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ExcludeTransform, SelectTransform, since="0.5")
def chosen_nested():
    drive_team(TransformedEnv(Team(), Subject(("agents", "position"))))


@case(ExcludeTransform, since="0.1", until="0.2", skip=["*"])
def excluded_without_spec():
    drive(TransformedEnv(Toy(), Subject("absent")), pushing())


@case(RenameTransform, since="0.1")
def renamed():
    subject = Subject(["observation"], ["state"], ["action"], ["push"])
    env = TransformedEnv(Toy(), subject)
    see("observation_spec", env.observation_spec)
    see("rollout", env.rollout(3, steering(wave(2), "push")))
    if RELEASE >= "0.2":
        see("action_keys", env.action_keys)
    see("called", RenameTransform(["observation"], ["state"])(entries()))


@case(RenameTransform, since="0.5")
def renamed_nested():
    drive_team(TransformedEnv(Team(), Subject([("agents", "position")], [("agents", "observation")])))


@case(RemoveEmptySpecs)
def emptied():
    subject = Subject()
    see("called", subject(entries().set("nothing", TensorDict({}, [2]))))
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(FiniteTensorDictCheck, since="0.0.3")
def finite():
    subject = Subject()
    see("called", subject(entries()))
    refuses("infinite", subject(TensorDict({"observation": torch.tensor([float("inf")])}, [])))
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(RewardScaling, since="0.0.3", values={"out_keys": [["scaled"]]})
def scaled():
    subject = Subject(loc=0.5, scale=2.0)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    apply_alone(RewardScaling(loc=0.5, scale=2.0, in_keys=["gain"]))


@case(RewardClipping, since="0.0.3", values={"out_keys": [["clipped"]]})
def clipped_reward():
    subject = Subject(-0.5, 1.0)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    see("bounds", env.full_reward_spec[subject.out_keys[0]] if RELEASE >= "0.2" else env.reward_spec)
    apply_alone(RewardClipping(-0.5, 1.0, in_keys=["gain"]))


@case(RewardScaling, RewardClipping, since="0.5")
def nested_reward():
    drive_team(TransformedEnv(Team(), Subject(0.5, 2.0, in_keys=[("agents", "reward")])))


@case(BinarizeReward, since="0.0.3", values={"out_keys": [["won"]]})
def binarized():
    subject = Subject()
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())
    apply_alone(BinarizeReward(in_keys=["gain"]))


@case(LineariseRewards, values={"weights": [[0.5, 2.0]]})
def linearised():
    subject = Subject(in_keys=["other"], out_keys=["total"])
    apply_alone(subject)


@case(DiscreteActionProjection, since="0.1")
def projected():
    subject = Subject(3, 5)
    env = TransformedEnv(Toy(OneHot(3, dtype=torch.int64)), subject)
    drive(env, steering(torch.tensor([0, 1, 0, 0, 0])))
    see("called", subject(TensorDict({"action": torch.eye(3, dtype=torch.int64)}, [3])))
    see("beyond", subject.inv(TensorDict({"action": torch.eye(5, dtype=torch.int64)}, [5])))


@case(ActionDiscretizer, values={"sampling": [1, 2, 3], "num_intervals": [torch.tensor([3, 4])]})
def discretized():
    subject = Subject(num_intervals=4)
    env = TransformedEnv(Toy(), subject)
    action = torch.tensor([1, 2]) if subject.categorical else torch.tensor([0, 1, 0, 0, 0, 0, 1, 0]).bool()
    drive(env, steering(action))


@case(ActionDiscretizer, skip=["*"])
def discretized_under_other_key():
    env = TransformedEnv(Toy(), Subject(num_intervals=4, out_action_key="choice"))
    drive(env, steering(torch.tensor([1, 2]), "choice"))


@case(ActionMask)
def masked():
    primer = TensorDictPrimer(
        action_mask=Binary(3, dtype=torch.bool), default_value=lambda: torch.tensor([False, True, False])
    )
    subject = Subject()
    env = TransformedEnv(Toy(OneHot(3)), Compose(primer, subject))
    see("actions", env.rollout(3)["action"])


@case(UnaryTransform)
def unary():
    subject = Subject(["observation"], ["squared"], fn=torch.square)
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(Hash, values={"seed": ["salt"]})
def hashed():
    subject = Subject(["text"], ["hash"])
    see("called", subject(TensorDict({"text": "a word"}, []))["hash"])


class Letters:
    """A tokenizer that needs no download."""

    def encode(self, text, **options):
        return torch.tensor([[ord(letter) for letter in text]])

    def __call__(self, text, **options):
        return {"input_ids": self.encode(text), "attention_mask": torch.ones(1, len(text), dtype=torch.int64)}


@case(Tokenizer)
def tokenized():
    subject = Subject(["text"], ["tokens"], tokenizer=Letters())
    see("called", subject(TensorDict({"text": "a word"}, [])).exclude("text"))


@case(ModuleTransform, skip=["use_ray_service"])
def with_module():
    subject = Subject(module=TensorDictModule(fixed(nn.Linear(3, 3)), ["observation"], ["observation"]))
    see("called", subject(entries()))
    see("inverse", subject.inv(entries()))


@case(BatchSizeTransform)
def reshaped():
    subject = Subject(reshape_fn=lambda data: data.reshape(1, 2))
    env = TransformedEnv(SerialEnv(2, Toy), subject)
    see("batch_size", env.batch_size)
    see("rollout", env.rollout(2, steering(wave(1, 2, 2))))


@case(Compose, since="0.0.3")
def composed():
    subject = Subject(ToTensorImage(), GrayScale(), RewardScaling(0.5, 2.0))
    env = TransformedEnv(Toy(), subject)
    env.append_transform(ObservationNorm(0.5, 2.0, in_keys=["pixels"]))
    env.insert_transform(0, DoubleToFloat(in_keys=["precise"]))
    drive(env, pushing())
    see("parts", [len(subject), len(subject[1:3]), type(subject[-1]).__name__])
    see("parent", subject[2].parent.observation_spec)


@case(Compose, since="0.1")
def action_bounds():
    first = ObservationNorm(1.0, 1.0, in_keys=[], in_keys_inv=["action"])
    second = ObservationNorm(0.0, 3.0, in_keys=[], in_keys_inv=["action"])
    drive(TransformedEnv(Toy(), Subject(first, second)), pushing())


@case(Compose, since="0.0.3")
def wrapped_twice():
    inner = TransformedEnv(Toy(), Subject(RewardScaling(0.5, 2.0)))
    env = TransformedEnv(inner, RewardClipping(-1.0, 1.0))
    see("parts", len(env.transform))
    drive(env, pushing())
