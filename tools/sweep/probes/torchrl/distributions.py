"""Distributions."""


@case(TanhNormal, TruncatedNormal, IndependentNormal, values={"upscale": [2.0], "event_dims": [0, 2]})
def normal():
    subject = Subject(wave(3, 2) * 2, wave(3, 2).abs() + 0.3)
    see("log_prob", subject.log_prob(wave(3, 2, phase=1.0) / 2))
    see("at the bounds", subject.log_prob(torch.tensor([[1.0, -1.0]] * 3)))
    see("outside", subject.log_prob(torch.full((3, 2), 1.5)))
    see("sample", subject.sample())
    see("rsample", subject.rsample((2,)))
    see("entropy", subject.entropy())
    subject.update(wave(3, 2, phase=2.0), wave(3, 2).abs() + 0.5)
    see("updated", subject.log_prob(wave(3, 2, phase=1.0) / 2))


@case(TanhNormal, TruncatedNormal)
def centred_range():
    subject = Subject(
        wave(3, 2), wave(3, 2).abs() + 0.3, **(dict(min=-2.0, max=2.0) if RELEASE < "0.5" else dict(low=-2.0, high=2.0))
    )
    see("log_prob", subject.log_prob(wave(3, 2, phase=1.0)))
    see("rsample", subject.rsample())
    see("mode", subject.mode)


@case(TanhNormal, TruncatedNormal)
def off_centre_range():
    subject = Subject(
        wave(3, 2), wave(3, 2).abs() + 0.3, **(dict(min=0.0, max=3.0) if RELEASE < "0.5" else dict(low=0.0, high=3.0))
    )
    see("log_prob", subject.log_prob(wave(3, 2, phase=1.0) + 1.5))
    see("rsample", subject.rsample())


@case(TanhNormal, skip=["*"])
def saturated():
    loc = torch.tensor([[20.0, -0.5], [6.0, 0.0]], requires_grad=True)
    squashed = Subject(loc, torch.full((2, 2), 0.5), tanh_loc=False)
    action = squashed.rsample()
    log_prob = squashed.log_prob(action)
    see("action", action)
    see("log_prob", log_prob)
    see("of a copy", squashed.log_prob(action.detach().clone()))
    see("gradient", torch.autograd.grad(log_prob.sum(), loc))


@case(TanhNormal, since="0.0.4", skip=["*"])
def own_draws():
    class Timid(Subject):
        def rsample(self, sample_shape=()):
            return super().rsample(sample_shape) / 2

    policy = ProbabilisticActor(gaussian_head(), ["loc", "scale"], distribution_class=Timid, return_log_prob=True)
    with exploring():
        see("action", policy(seen())["action"])


@case(Delta, TanhDelta, values={"atol": [0.5]})
def point():
    subject = Subject(wave(3, 2))
    see("sample", subject.sample())
    see("rsample", subject.rsample(torch.Size([2])))
    see("log_prob", subject.log_prob(subject.sample()))
    see("elsewhere", subject.log_prob(wave(3, 2) / 2))


@case(TanhDelta)
def point_in_range():
    subject = Subject(wave(3, 2), **(dict(min=0.0, max=3.0) if RELEASE < "0.5" else dict(low=0.0, high=3.0)))
    see("sample", subject.sample())
    see("mode", subject.mode)


@case(OneHotCategorical)
def one_hot():
    subject = Subject(logits=wave(2, 4))
    see("log_prob", subject.log_prob(torch.eye(4)[:2]))
    see("sample", subject.sample((3,)))
    see("rsample", subject.rsample())
    see("entropy", subject.entropy())
    see("probs", Subject(probs=wave(2, 4).abs()).logits)
    logits = wave(2, 4).requires_grad_()
    see("gradient", torch.autograd.grad(Subject(logits=logits).rsample()[:, 0].sum(), logits))
    see("tie", Subject(logits=torch.zeros(3)).mode)


def allowed():
    return torch.tensor([[True, False, True, True], [False, True, True, False]])


@case(MaskedCategorical, values={"neg_inf": [-20.0]})
def masked():
    subject = Subject(logits=wave(2, 4), mask=allowed())
    see("log_prob", subject.log_prob(torch.tensor([2, 1])))
    see("forbidden", subject.log_prob(torch.tensor([1, 0])))
    see("many", subject.log_prob(torch.tensor([[2, 1], [0, 2], [3, 1]])))
    see("sample", subject.sample((3,)))
    see("entropy", subject.entropy())
    see("probs", Subject(probs=wave(2, 4).abs() + 0.1, mask=allowed()).probs)


@case(MaskedCategorical)
def indexed():
    subject = Subject(logits=wave(2, 4), indices=torch.tensor([[0, 2, 3], [3, 1, -1]]), padding_value=-1)
    see("log_prob", subject.log_prob(torch.tensor([2, 1])))
    see("sample", subject.sample((3,)))
    see("entropy", subject.entropy())
    see("mode", subject.mode)


@case(MaskedOneHotCategorical)
def masked_one_hot():
    subject = Subject(logits=wave(2, 4), mask=allowed())
    see("log_prob", subject.log_prob(torch.eye(4)[[2, 1]]))
    see("many", subject.log_prob(torch.eye(4)[[2, 1]].expand(3, 2, 4)))
    see("sample", subject.sample((3,)))
    see("rsample", subject.rsample())
    see("entropy", subject.entropy())


@case(Ordinal, OneHotOrdinal)
def ordered():
    subject = Subject(wave(2, 4))
    see("sample", subject.sample((3,)))
    see("log_prob", subject.log_prob(subject.sample()))
    see("entropy", subject.entropy())


@case(LLMMaskedCategorical)
def tokens():
    subject = Subject(wave(2, 4, 3), allowed())
    see("log_prob", subject.log_prob(torch.tensor([[0, 1, 2, 0], [1, 1, 0, 2]])))
    see("sample", subject.sample())
    see("entropy", subject.entropy())


@case(CompositeDistribution)
def composite():
    given = TensorDict(
        {"move": {"loc": wave(3, 2), "scale": wave(3, 2).abs() + 0.3}, "pick": {"logits": wave(3, 4)}}, [3]
    )
    subject = Subject(given, {"move": torch.distributions.Normal, "pick": torch.distributions.Categorical})
    see("sample", subject.sample())
    see("log_prob", subject.log_prob(TensorDict({"move": wave(3, 2, phase=1.0), "pick": torch.tensor([0, 3, 1])}, [3])))
    see("entropy", subject.entropy())
    see("mode", subject.mode)
