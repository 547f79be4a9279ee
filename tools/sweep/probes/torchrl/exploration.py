"""Exploration wrappers and modules, and noisy layers."""


def plain_policy():
    return Actor(fixed(nn.Linear(3, 2)), spec=Bounded(-1.0, 1.0, shape=(2,)))


def starts():
    data = TensorDict({"observation": wave(4, 3), "action": wave(4, 2) / 2}, [4], device="cpu")
    if RELEASE >= "0.0.5":
        data["is_init"] = torch.ones(4, 1, dtype=torch.bool)
    if RELEASE < "0.2":
        data["step_count"] = torch.zeros(4, 1, dtype=torch.int64)
    return data


def exploring():
    if RELEASE >= "0.1.1":
        from torchrl.envs.utils import ExplorationType, set_exploration_type
    return set_exploration_mode("random") if RELEASE < "0.1.1" else set_exploration_type(ExplorationType.RANDOM)


def exploiting():
    if RELEASE >= "0.1.1":
        from torchrl.envs.utils import ExplorationType, set_exploration_type

        kind = ExplorationType.MODE if RELEASE < "0.6" else ExplorationType.DETERMINISTIC
    return set_exploration_mode("mode") if RELEASE < "0.1.1" else set_exploration_type(kind)


@case(EGreedyWrapper, until="0.3")
def greedy_wrapper():
    subject = Subject(plain_policy(), eps_init=0.6, eps_end=0.2, annealing_num_steps=4)
    see("unset", subject(starts())["action"])
    with exploring():
        see("random", subject(starts())["action"])
    with exploiting():
        see("mode", subject(starts())["action"])
    subject.step(3)
    see("annealed", subject.eps.item())
    subject.step(3)
    see("at the end", subject.eps.item())


@case(AdditiveGaussianWrapper, until="0.7", values={"mean": [0.5], "std": [0.1]})
def gaussian_wrapper():
    subject = Subject(
        plain_policy(), sigma_init=0.6, sigma_end=0.2, annealing_num_steps=4, spec=Bounded(-1.0, 1.0, shape=(2,))
    )
    see("unset", subject(starts())["action"])
    with exploring():
        see("random", subject(starts())["action"])
    with exploiting():
        see("mode", subject(starts())["action"])
    subject.step(3)
    see("annealed", subject.sigma.item())
    subject.step(3)
    see("at the end", subject.sigma.item())


@case(
    OrnsteinUhlenbeckProcessWrapper, until="0.7", values={"theta": [0.9], "mu": [0.5], "sigma_min": [0.05], "x0": [0.3]}
)
def drifting_wrapper():
    subject = Subject(plain_policy(), eps_init=0.6, eps_end=0.2, annealing_num_steps=4)
    data = starts()
    with exploring():
        see("first", subject(data)["action"])
        data["is_init"] = torch.zeros(4, 1, dtype=torch.bool)
        data["step_count"] = torch.ones(4, 1, dtype=torch.int64)
        see("second", subject(data))
    with exploiting():
        see("mode", subject(starts())["action"])
    subject.step(3)
    see("annealed", subject.eps.item())


@case(EGreedyModule)
def greedy():
    subject = Subject(Bounded(-1.0, 1.0, shape=(2,)), eps_init=0.6, eps_end=0.2, annealing_num_steps=4)
    see("unset", subject(starts()))
    with exploring():
        see("random", subject(starts()))
    with exploiting():
        see("mode", subject(starts()))
    see("evaluating", Subject(Bounded(-1.0, 1.0, shape=(2,))).eval()(starts()))
    subject.step(3)
    see("annealed", subject.eps.item())
    subject.step(3)
    see("at the end", subject.eps.item())


@case(EGreedyModule, skip=["*"])
def greedy_choice():
    data = TensorDict({"action": torch.zeros(8, dtype=torch.int64), "mask": allowed().repeat(4, 1)}, [8])
    see("index", Subject(Categorical(4), eps_init=0.7)(data.clone()))
    see("masked", Subject(Categorical(4), eps_init=1.0, action_mask_key="mask")(data.clone()))
    data["action"] = torch.eye(4, dtype=torch.int64)[[0] * 8]
    see("one-hot", Subject(OneHot(4), eps_init=0.7)(data.clone()))


@case(AdditiveGaussianModule, values={"mean": [0.5], "std": [0.1]})
def gaussian():
    subject = Subject(Bounded(-0.3, 0.3, shape=(2,)), sigma_init=0.9, sigma_end=0.2, annealing_num_steps=4)
    see("unset", subject(starts()))
    with exploring():
        see("random", subject(starts()))
    with exploiting():
        see("mode", subject(starts()))
    subject.step(3)
    see("annealed", subject.sigma.item())
    subject.step(3)
    see("at the end", subject.sigma.item())
    refuses("without a spec", Subject(None))


@case(OrnsteinUhlenbeckProcessModule, values={"theta": [0.9], "mu": [0.5], "sigma_min": [0.05], "x0": [0.3]})
def drifting():
    subject = Subject(Bounded(-0.3, 0.3, shape=(2,)), eps_init=0.6, eps_end=0.2, annealing_num_steps=4)
    data = starts()
    with exploring():
        see("first", subject(data))
        data["is_init"] = torch.tensor([[False], [True], [False], [False]])
        see("second", subject(data))
    with exploiting():
        see("mode", subject(starts()))
    subject.step(3)
    see("annealed", subject.eps.item())


@case(NoisyLinear, values={"std_init": [0.4]})
def noisy():
    subject = Subject(3, 2)
    see("training", subject(wave(4, 3)))
    subject.reset_noise()
    see("other noise", subject(wave(4, 3)))
    see("evaluating", subject.eval()(wave(4, 3)))


@case(NoisyLazyLinear)
def lazily_noisy():
    subject = Subject(2)
    see("training", subject(wave(4, 3)))
    subject.apply(reset_noise)
    see("other noise", subject(wave(4, 3)))
    see("evaluating", subject.eval()(wave(4, 3)))


@case(ConsistentDropout)
def dropping():
    subject = Subject(0.5)
    see("training", subject(wave(4, 3)))
    see("with a mask", subject(wave(4, 3), mask=torch.ones(4, 3)))
    see("evaluating", subject.eval()(wave(4, 3)))


@case(ConsistentDropoutModule)
def dropping_entries():
    subject = Subject(0.5, in_keys=["observation", "mask"], out_keys=["dropped", "mask"], input_shape=(3,))
    see("training", subject(starts()))
    see("evaluating", subject.eval()(starts()))
