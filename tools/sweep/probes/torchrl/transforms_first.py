"""The transforms of the first release, whose keys and keywords are spelled differently."""


def swing(transform):
    env = TransformedEnv(GymEnv("Pendulum-v1"), transform)
    env.set_seed(3)
    see("action_spec", env.action_spec)
    see("reward_spec", env.reward_spec)
    see("reset", env.reset())
    see("rollout", env.rollout(3, steering(wave(1, phase=1.0))))
    return env


@case(ObservationNorm, until="0.0.3")
def first_norm():
    subject = Subject(loc=0.5, scale=2.0, keys_in=["next_observation"])
    env = swing(subject)
    see("spec", env.observation_spec["next_observation"])


@case(RewardScaling, RewardClipping, until="0.0.3")
def first_reward():
    subject = Subject(-0.5, 2.0)
    env = swing(subject)
    see("batch_size", env.batch_size)


@case(BinarizeReward, FiniteTensorDictCheck, gSDENoise, until="0.0.3")
def first_without_arguments():
    subject = Subject()
    env = swing(subject)
    see("batch_size", env.batch_size)


@case(VecNorm, until="0.0.3")
def first_running():
    subject = Subject(keys_in=["next_observation", "reward"], decay=0.9, eps=0.01)
    env = swing(subject)
    see("batch_size", env.batch_size)


@case(CatFrames, until="0.0.3")
def first_frames():
    subject = Subject(N=3, cat_dim=-1, keys_in=["next_observation"])
    env = swing(subject)
    see("spec", env.observation_spec["next_observation"])


@case(CatTensors, until="0.0.3")
def first_joined():
    subject = Subject(keys_in=["next_observation"], out_key="next_state")
    env = swing(subject)
    see("spec", env.observation_spec["next_state"])


@case(UnsqueezeTransform, until="0.0.3")
def first_unsqueezed():
    subject = Subject(-2, keys_in=["next_observation"])
    env = swing(subject)
    see("spec", env.observation_spec["next_observation"])


@case(NoopResetEnv, until="0.0.3", skip=["*"])
def first_idled():
    subject = Subject(noops=2, random=False)
    env = TransformedEnv(GymEnv("Pendulum-v1"), subject)
    see("shape", env.reset()["observation"].shape)


@case(Compose, until="0.0.3")
def first_composed():
    subject = Subject(RewardScaling(0.5, 2.0), RewardClipping(-1.0, 1.0))
    env = swing(subject)
    see("parts", len(env.transform))


@case(ToTensorImage, until="0.0.3")
def first_pictures():
    subject = Subject(keys_in=["pixels"])
    see("called", subject(entries()))


@case(GrayScale, until="0.0.3")
def first_gray():
    subject = Subject(keys_in=["image"])
    see("called", subject(entries()))


@case(FlattenObservation, until="0.0.3")
def first_flattened():
    subject = Subject(-2, -1, keys_in=["image"])
    see("called", subject(entries()))


@case(DoubleToFloat, until="0.0.3")
def first_cast():
    subject = Subject(keys_in=["precise"], keys_inv_in=["action"])
    see("called", subject(entries()))
    see("inverse", subject.inv(entries()))


# These need torchvision.
@case(Resize, CenterCrop, until="0.0.3")
def first_resized():
    called = Subject(2, 3, keys_in=["image"])(entries())
    see("called", called)


@case(Transform, ObservationTransform, until="0.0.3")
def first_own():
    class Own(Subject):
        inplace = False

        def __init__(self):
            super().__init__(keys_in=["next_observation"])

        def _apply_transform(self, value):
            return value + 10

    swing(Own())


@case(Transform, until="0.0.3")
def first_inverse():
    class Own(Subject):
        inplace = False

        def __init__(self):
            super().__init__(keys_in=[], keys_inv_in=["action"])

        def _inv_apply_transform(self, value):
            return value / 2

    swing(Own())
