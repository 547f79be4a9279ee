"""Networks, which take tensors."""


def shapes_of(module):
    return {name: list(each.shape) for name, each in module.state_dict().items() if isinstance(each, torch.Tensor)}


def fixed_by_name(module):
    """Small weights, so that rounding stays small in a wide layer."""
    with torch.no_grad():
        for number, (_, parameter) in enumerate(sorted(module.named_parameters(), key=lambda each: each[0])):
            parameter.copy_(wave(*parameter.shape, phase=number + 1.0) / (1 + parameter[0].numel()) ** 0.5)
    return module


def settled(module, *inputs):
    """A lazy layer has no weights before its first call."""
    module(*inputs)
    fixed_by_name(module)
    torch.manual_seed(0)
    return module(*inputs)


@case(
    MLP,
    values={
        "dropout": [0.0, 0.5],
        "out_features": [(2, 3)],
        "in_features": [None],
        "num_cells": [[4, 5]],
        "norm_class": [nn.LazyBatchNorm1d],
    },
)
def perceptron():
    subject = Subject(in_features=3, out_features=2, depth=2, num_cells=4)
    see("forward", settled(subject, wave(5, 3)))
    see("two inputs", subject(wave(5, 1), wave(5, 2)))
    see("weights", shapes_of(subject))
    see("layers", [type(each).__name__ for each in subject])


@case(MLP, skip=["*"])
def default_sizes():
    see("neither", shapes_of(Subject(3, 2)))
    see("depth", shapes_of(Subject(3, 2, depth=2)))
    see("no depth", shapes_of(Subject(3, 2, depth=0)))
    see("first weights", Subject(3, 2, num_cells=[4])[0].weight)


@case(ConvNet, values={"aggregator_class": [None], "paddings": [1], "strides": [2], "norm_class": [nn.LazyBatchNorm2d]})
def convolution():
    subject = Subject(in_features=2, num_cells=[3, 2])
    see("forward", settled(subject, wave(2, 2, 9, 9)))
    see("one", subject(wave(2, 9, 9)))
    see("two batch dimensions", subject(wave(2, 1, 2, 9, 9)))
    see("weights", shapes_of(subject))
    see("defaults", shapes_of(Subject(in_features=1)))
    see("depth", shapes_of(Subject(in_features=1, depth=2, num_cells=4)))


@case(Conv3dNet)
def volume():
    subject = Subject(in_features=2, num_cells=[3, 2])
    see("forward", settled(subject, wave(2, 2, 6, 6, 6)))
    see("weights", shapes_of(subject))
    see("defaults", shapes_of(Subject(in_features=1)))


@case(DuelingCnnDQNet, DdpgCnnActor)
def from_pixels():
    subject = Subject(3)
    see("forward", settled(subject, wave(2, 1, 36, 36)))
    see("weights", shapes_of(subject))


@case(DdpgCnnQNet)
def pixel_critic():
    subject = Subject()
    see("forward", settled(subject, wave(2, 1, 36, 36), wave(2, 3)))
    see("weights", shapes_of(subject))


@case(DdpgMlpActor)
def vector_actor():
    subject = Subject(2, mlp_net_kwargs={"num_cells": [4, 4]})
    see("forward", settled(subject, wave(2, 3)))
    default = Subject(2)
    see("first output", default(wave(2, 3)))
    see("weights", shapes_of(default))


@case(DdpgMlpQNet)
def vector_critic():
    subject = Subject()
    see("first output", subject(wave(2, 3), wave(2, 2)))
    see("weights", shapes_of(subject))


@case(
    SqueezeLayer,
    Squeeze2dLayer,
    NormalParamExtractor,
    values={
        "dims": [(1, 2)],
        "scale_mapping": ["exp", "softplus", "relu", "expln", "biased_softplus_0.5_0.1"],
        "scale_lb": [0.9],
    },
)
def layer():
    subject = Subject()
    see("forward", subject(wave(2, 4)))
    see("ones", subject(wave(2, 1, 1)))


@case(biased_softplus, values={"min_val": [0.2]})
def softplus():
    subject = Subject(1.0)
    see("forward", subject(wave(4)))


@case(NormalParamWrapper, until="0.7", values={"scale_mapping": ["exp"], "scale_lb": [0.9]})
def halves():
    subject = Subject(fixed(nn.Linear(3, 4)))
    see("forward", subject(wave(2, 3)))


@case(AddStateIndependentNormalScale, values={"scale_mapping": ["softplus"], "scale_lb": [2.0]})
def own_scale():
    subject = Subject(2)
    see("forward", subject(wave(3, 2), wave(3)))
    see("weights", subject.state_dict())


@case(BatchRenorm1d, values={"warmup_steps": [0, 1], "momentum": [0.5]})
def renormalising():
    subject = Subject(3)
    see("training", [subject(wave(4, 3, phase=float(step))) for step in range(3)])
    see("evaluating", subject.eval()(wave(4, 3)))
    see("state", subject.state_dict())


@case(LSTM, GRU, values={"num_layers": [2]})
def python_recurrence():
    subject = fixed(Subject(3, 2))
    see("forward", subject(wave(2, 4, 3)))
    see("weights", shapes_of(subject))


@case(LSTMCell, GRUCell)
def python_cell():
    subject = fixed(Subject(3, 2))
    see("forward", subject(wave(2, 3)))
    see("one", subject(wave(3)))


@case(LSTMNet, until="0.5")
def recurrent_network():
    subject = Subject(2, {"input_size": 3, "hidden_size": 4}, {"out_features": 3, "num_cells": [4]})
    see("forward", settled(subject, wave(2, 5, 3)))


@case(MultiAgentMLP, values={"share_params": [True], "centralised": [True]})
def team():
    subject = Subject(
        n_agent_inputs=3, n_agent_outputs=2, n_agents=2, centralised=False, share_params=False, depth=1, num_cells=4
    )
    see("first output", subject(wave(5, 2, 3)))
    see("forward", fixed_by_name(subject)(wave(5, 2, 3)))
    see("two inputs", subject(wave(5, 2, 1), wave(5, 2, 2)))
    see("weights", shapes_of(subject))
    see("order", [name for name, _ in subject.named_parameters()])
    see("stateful", shapes_of(subject.get_stateful_net()))


@case(MultiAgentMLP, skip=["*"])
def central_team():
    see("shared", fixed_by_name(Subject(3, 2, 2, centralised=True, share_params=True))(wave(5, 2, 3)))
    if RELEASE < "0.8":
        see("by position", fixed_by_name(Subject(3, 2, 2, True, False, "cpu", 1, 4))(wave(5, 2, 3)))
    see("lazy", settled(Subject(None, 2, 2, centralised=True, share_params=False, depth=1), wave(5, 2, 3)))


@case(MultiAgentConvNet, values={"share_params": [True]})
def seeing_team():
    subject = Subject(2, centralized=False, share_params=False, num_cells=[2, 2], kernel_sizes=3)
    see("forward", settled(subject, wave(3, 2, 1, 9, 9)))
    see("weights", shapes_of(subject))


@case(MultiAgentNetBase)
def own_team():
    class Team(Subject):
        def _build_single_net(self, *, device, **kwargs):
            return nn.Linear(3, 2, device=device)

        def _pre_forward_check(self, inputs):
            return inputs

    subject = Team(n_agents=2, centralized=False, share_params=False, agent_dim=-2, device="cpu")
    see("forward", fixed(subject)(wave(4, 2, 3)))
    outer = Team(n_agents=2, centralized=False, share_params=False, agent_dim=0, device="cpu")
    see("agents first", fixed(outer)(wave(2, 2, 3)))


@case(QMixer)
def mixing():
    subject = fixed(Subject(state_shape=(3,), mixing_embed_dim=4, n_agents=2, device="cpu"))
    see("forward", subject(wave(5, 2, 1), wave(5, 3)))
    see("weights", shapes_of(subject))


@case(VDNMixer)
def summing():
    subject = Subject(n_agents=2, device="cpu")
    see("forward", subject(wave(5, 2, 1)))


@case(DreamerActor)
def dreaming_actor():
    subject = Subject(2, depth=1, num_cells=4)
    see("forward", settled(subject, wave(2, 3), wave(2, 4)))
    see("weights", shapes_of(subject))


@case(ObsEncoder)
def encoding():
    subject = Subject(2)
    see("forward", settled(subject, wave(2, 1, 64, 64)))
    see("weights", shapes_of(subject))
    see("depth", settled(Subject(depth=2), wave(1, 64, 64)))


@case(ObsDecoder)
def decoding():
    subject = Subject(2)
    see("forward", settled(subject, wave(1, 3), wave(1, 4)))
    see("weights", shapes_of(subject))


def prior_network():
    return RSSMPrior(Bounded(-1.0, 1.0, shape=(2,)), hidden_dim=4, rnn_hidden_dim=4, state_dim=3)


@case(RSSMPrior)
def prior():
    subject = Subject(Bounded(-1.0, 1.0, shape=(2,)), hidden_dim=4, rnn_hidden_dim=4, state_dim=3)
    see("forward", settled(subject, wave(2, 3), wave(2, 4), wave(2, 2)))
    see("weights", shapes_of(subject))


@case(RSSMPosterior)
def posterior():
    subject = Subject(hidden_dim=4, state_dim=3)
    see("forward", settled(subject, wave(2, 4), wave(2, 5)))
    see("weights", shapes_of(subject))


@case(RSSMRollout)
def imagining():
    before = [("next", "prior_mean"), ("next", "prior_std"), "_", ("next", "belief")]
    after = [("next", "posterior_mean"), ("next", "posterior_std"), ("next", "state")]
    subject = Subject(
        TensorDictModule(prior_network(), ["state", "belief", "action"], before),
        TensorDictModule(RSSMPosterior(hidden_dim=4, state_dim=3), [("next", "belief"), ("next", "encoded")], after),
    )
    data = TensorDict({"state": wave(2, 3, 3), "belief": wave(2, 3, 4), "action": wave(2, 3, 2)}, [2, 3])
    data["next", "encoded"] = wave(2, 3, 5)
    subject(data.clone())
    fixed(subject)
    torch.manual_seed(0)
    see("forward", subject(data))


@case(FunctionalModule, FunctionalModuleWithBuffers)
def stateless():
    module, *state = Subject._create_from(fixed(nn.Linear(3, 2)))
    see("forward", module(*state, wave(2, 3)))
