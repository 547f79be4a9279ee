"""Modules that take tensordicts."""


def seen():
    return TensorDict({"observation": wave(4, 3)}, [4])


def stage(source, target, size=3):
    return TensorDictModule(fixed(nn.Linear(3, size)), in_keys=[source], out_keys=[target])


class LocAndScale(nn.Module):
    def forward(self, observation):
        return observation[..., :2] * 2, observation[..., 1:].abs() + 0.3


def gaussian_head():
    return TensorDictModule(LocAndScale(), in_keys=["observation"], out_keys=["loc", "scale"])


@case(TensorDictModule, SafeModule)
def keyed():
    subject = Subject(fixed(nn.Linear(3, 2)), in_keys=["observation"], out_keys=["hidden"])
    see("forward", subject(seen()))
    see("into another", subject(seen(), tensordict_out=TensorDict({}, [4])))
    see("by keyword", subject(observation=wave(4, 3)))
    see("by position", subject(wave(4, 3)))
    see("weights", shapes_of(subject))
    see("of the network", subject.in_features)
    refuses("missing", subject(TensorDict({}, [4])))


@case(TensorDictModule, SafeModule, skip=["*"])
def output_counts():
    see("surplus", Subject(nn.GRU(3, 2), in_keys=["observation"], out_keys=["hidden"])(seen()))
    see("own surplus", Subject(LocAndScale(), in_keys=["observation"], out_keys=["loc"])(seen()))
    see("ignored", Subject(LocAndScale(), in_keys=["observation"], out_keys=["_", "scale"])(seen()))
    see("too few", Subject(nn.Linear(3, 2), in_keys=["observation"], out_keys=["hidden", "other"])(seen()))


@case(TensorDictModule, since="0.1", skip=["*"])
def other_forms():
    see("function", Subject(torch.tanh, ["observation"], [("agent", "squashed")])(seen()))
    see("dict", Subject(lambda x: {"b": x + 1, "a": x}, ["observation"], ["a", "b"])(seen()))
    see("absent input", Subject(lambda x, y: x if y is None else y, ["observation", "absent"], ["a"])(seen()))
    see("selected", gaussian_head().select_out_keys("loc")(seen()))
    filled = seen().set("hidden", wave(4, 3))
    with set_skip_existing(True):
        see("skipped", stage("observation", "hidden")(filled))


@case(SafeModule, Actor)
def projected():
    subject = Subject(
        fixed(nn.Linear(3, 2)),
        in_keys=["observation"],
        out_keys=["action"],
        spec=Bounded(-0.2, 0.2, shape=(2,)),
        safe=True,
    )
    see("forward", subject(seen()))
    see("random", subject.random(seen()))


@case(Actor, ValueOperator)
def default_keys():
    subject = Subject(fixed(nn.Linear(3, 1)))
    see("forward", subject(seen()))
    both = Subject(fixed(MLP(5, 1, num_cells=[2])), in_keys=["observation", "action"])
    see("with an action", both(seen().set("action", wave(4, 2))))


@case(TensorDictSequential, SafeSequential)
def chain():
    subject = Subject(stage("observation", "hidden"), stage("hidden", "value", 1), stage("observation", "side"))
    see("forward", subject(seen()))
    see("into another", subject(seen(), tensordict_out=TensorDict({}, [4])))
    see("by keyword", subject(observation=wave(4, 3)))
    see("length", len(subject))
    see("slice", subject[:2](seen()))
    see("item", subject[-1](seen()))
    see("needed for", subject.select_subsequence(out_keys=["value"])(seen()))
    see("possible from", subject.select_subsequence(in_keys=["hidden"]).out_keys)
    see("weights", shapes_of(subject))


@case(ProbabilisticActor, values={"n_empirical_estimate": [3]})
def squashed_policy():
    subject = Subject(
        gaussian_head(),
        ["loc", "scale"],
        spec=Bounded(-1.0, 1.0, shape=(2,)),
        distribution_class=TanhNormal,
        return_log_prob=True,
    )
    see("unset", subject(seen())["action"])
    with exploring():
        see("random", subject(seen())["action"])
        see("log_prob", subject(seen())["sample_log_prob"])
    with exploiting():
        see("mode", subject(seen())["action"])
    with set_exploration_mode("mean") if RELEASE < "0.1.1" else set_interaction_type(InteractionType.MEAN):
        see("mean", subject(seen())["action"])
    see(
        "dist",
        (subject.get_dist(seen())[0] if RELEASE < "0.0.4" else subject.get_dist(seen())).log_prob(wave(4, 2) / 2),
    )
    if RELEASE >= "0.0.4":
        see("parameters", subject.get_dist_params(seen()))
        see("of an action", subject.log_prob(seen().set("action", wave(4, 2) / 2)))


@case(ProbabilisticActor, skip=["*"])
def other_policies():
    scores = stage("observation", "logits")
    see("index", Subject(scores, ["logits"], distribution_class=torch.distributions.Categorical)(seen()))
    see("one-hot", Subject(scores, ["logits"], distribution_class=OneHotCategorical)(seen()))
    see("point", Subject(stage("observation", "param"), ["param"])(seen()))
    see("squashed point", Subject(stage("observation", "param"), ["param"], distribution_class=TanhDelta)(seen()))
    see("normal", Subject(gaussian_head(), ["loc", "scale"], distribution_class=torch.distributions.Normal)(seen()))
    see("independent", Subject(gaussian_head(), ["loc", "scale"], distribution_class=IndependentNormal)(seen()))
    see("truncated", Subject(gaussian_head(), ["loc", "scale"], distribution_class=TruncatedNormal)(seen()))
    with exploring():
        drawn = Subject(scores, ["logits"], distribution_class=torch.distributions.Categorical, return_log_prob=True)(
            seen()
        )
    see("log_prob", drawn["sample_log_prob"])


@case(ProbabilisticTensorDictModule, until="0.0.4")
def wrapping_sampler():
    subject = Subject(gaussian_head(), ["loc", "scale"], ["action"], distribution_class=torch.distributions.Normal)
    see("forward", subject(seen()))


@case(ProbabilisticTensorDictModule, SafeProbabilisticModule, since="0.0.4")
def sampling():
    subject = Subject(["loc", "scale"], ["action"], distribution_class=torch.distributions.Normal, return_log_prob=True)
    see("unset", subject(gaussian_head()(seen()))["action"])
    with exploring():
        see("random", subject(gaussian_head()(seen()))["action"])
        see("log_prob", subject(gaussian_head()(seen()))["sample_log_prob"])
    see("dist", subject.get_dist(gaussian_head()(seen())).mean)
    see("of an action", subject.log_prob(gaussian_head()(seen()).set("action", wave(4, 2))))
    named = Subject({"loc": "scale", "scale": "scale"}, ["action"], distribution_class=torch.distributions.Normal)
    see("named", named(gaussian_head()(seen())))


@case(ProbabilisticTensorDictSequential, SafeProbabilisticTensorDictSequential)
def sampling_chain():
    last = SafeProbabilisticModule(["loc", "scale"], ["action"], distribution_class=torch.distributions.Normal)
    subject = Subject(gaussian_head(), last)
    see("forward", subject(seen()))
    see("dist", subject.get_dist(seen()).mean)
    see("parameters", subject.get_dist_params(seen()))
    see("built", subject.build_dist_from_params(gaussian_head()(seen())).stddev)
    see("slice", subject[:1](seen()))


@case(QValueActor, values={"action_space": ["categorical", "binary"], "action_value_key": ["scores"]})
def greedy_actor():
    subject = Subject(fixed(nn.Linear(3, 4)), in_keys=["observation"], action_space="one_hot")
    see("forward", subject(seen()))
    see("one", subject(seen()[0]))
    see("weights", shapes_of(subject))


@case(QValueActor, skip=["*"])
def greedy_by_spec():
    see("one-hot", Subject(fixed(nn.Linear(3, 4)), spec=OneHot(4))(seen()))
    see("index", Subject(fixed(nn.Linear(3, 4)), spec=Categorical(4), action_space="categorical")(seen()))
    if RELEASE >= "0.1.1":
        copies = SerialEnv(1, lambda: GymEnv("CartPole-v1"))
        see("batched env", Subject(fixed(nn.Linear(3, 2)), spec=copies.action_spec)(seen()[:1]))
    see("tie", Subject(nn.Hardtanh(-0.1, 0.1), spec=OneHot(3))(seen()))
    if RELEASE >= "0.1.1":
        see("keyed network", Subject(stage("observation", "action_value"), spec=OneHot(3))(seen()))


@case(QValueModule, values={"action_space": ["categorical"], "action_mask_key": ["mask"]})
def greedy_head():
    subject = Subject(action_space="one_hot")
    see("forward", subject(TensorDict({"action_value": wave(2, 4), "mask": allowed()}, [2])))
    see("by keyword", subject(action_value=wave(2, 4)))
    see("several", Subject("mult_one_hot", var_nums=[2, 2])(TensorDict({"action_value": wave(2, 4)}, [2])))
    if RELEASE < "0.4":
        see("spec", Subject(OneHot(4))(TensorDict({"action_value": wave(2, 4)}, [2])))


@case(DistributionalQValueActor, values={"action_space": ["categorical"]})
def distributional_actor():
    subject = Subject(
        fixed(MLP(3, (5, 4), num_cells=[2])), support=torch.linspace(-1, 1, 5), spec=None, action_space="one_hot"
    )
    see("forward", subject(seen()))
    see("weights", shapes_of(subject))


@case(DistributionalQValueModule, values={"action_space": ["categorical"]})
def distributional_head():
    subject = Subject(action_space="one_hot", support=torch.linspace(-1, 1, 5))
    see("forward", subject(TensorDict({"action_value": wave(2, 5, 4).log_softmax(-2)}, [2])))


@case(DistributionalDQNnet)
def log_softmax():
    if RELEASE < "0.1.1":
        subject = Subject(fixed(MLP(3, (5, 4), num_cells=[2])))
        see("forward", subject(wave(2, 3)))
    else:
        subject = Subject(in_keys=["scores"], out_keys=["scores"])
        see("forward", subject(TensorDict({"scores": wave(2, 5, 4)}, [2])))


def normal_policy():
    return ProbabilisticActor(gaussian_head(), ["loc", "scale"], distribution_class=torch.distributions.Normal)


@case(ActorValueOperator, ActorCriticOperator)
def shared_trunk():
    subject = Subject(
        stage("observation", "observation"),
        normal_policy(),
        ValueOperator(fixed(nn.Linear(3, 1)), out_keys=["state_action_value"]),
    )
    see("forward", subject(seen()))
    see("policy", subject.get_policy_operator()(seen()))
    see("value", subject.get_value_operator()(seen()))
    see("critic", subject.get_critic_operator()(seen()))
    see("policy head", subject.get_policy_head()(seen()))
    see("value head", subject.get_value_head()(seen()))
    see("policy weights", shapes_of(subject.get_policy_operator()))


@case(ActorCriticWrapper)
def side_by_side():
    subject = Subject(normal_policy(), ValueOperator(fixed(nn.Linear(3, 1))))
    see("forward", subject(seen()))
    see("policy", subject.get_policy_operator()(seen()))
    see("value", subject.get_value_operator()(seen()))


@case(WorldModelWrapper)
def world():
    subject = Subject(stage("observation", "state"), stage("state", "gain", 1))
    see("forward", subject(seen()))
    see("transition", subject.get_transition_model_operator()(seen()))
    see("reward", subject.get_reward_operator().out_keys)


@case(TensorDictModuleWrapper)
def wrapped():
    subject = Subject(stage("observation", "hidden"))
    see("forward", subject(seen()))
    see("weights", shapes_of(subject))


@case(TensorDictModuleBase, MCTSScore)
def own_module():
    class Doubling(Subject):
        def __init__(self):
            super().__init__()
            self.in_keys, self.out_keys = ["observation"], ["twice"]

        def forward(self, data):
            return data.set("twice", data["observation"] * 2)

    subject = Doubling()
    see("forward", subject(seen()))
    see("in a chain", TensorDictSequential(subject, stage("twice", "hidden"))(seen()))


def episodes():
    is_init = torch.zeros(2, 4, 1, dtype=torch.bool)
    is_init[0, 0] = is_init[0, 2] = True
    return TensorDict({"observation": wave(2, 4, 3), "is_init": is_init}, [2, 4])


@case(LSTMModule, GRUModule, values={"num_layers": [2]})
def recurrent():
    subject = fixed(Subject(input_size=3, hidden_size=2, in_key="observation", out_key="features"))
    see("step", subject(episodes()[:, 0]))
    see("one", subject(episodes()[0, 0]))
    see("as steps", subject(episodes()))
    later = episodes()[:, 2].update(subject(episodes()[:, 0])["next"])
    see("later", subject(later)["features"])
    see("weights", shapes_of(subject))


@case(LSTMModule, GRUModule, skip=["*"])
def unrolled():
    cell = fixed(Subject(input_size=3, hidden_size=2, in_key="observation", out_key="features"))
    if RELEASE < "0.8":
        module = cell.set_recurrent_mode(True)
    else:
        module = fixed(Subject(3, 2, in_key="observation", out_key="features", default_recurrent_mode=True))
    see("whole", module(episodes()[1:]))
    see("with a reset", module(episodes())["features"])
    see("state with a reset", module(episodes())["next"])
    see("one episode", module(episodes()[1])["features"])
    see("one step", module(episodes()[0, 0])["features"])
    carried = episodes().update(cell(episodes())["next"])
    see("stored state", module(carried)["features"])


@case(TanhModule, values={"low": [0.0], "high": [3.0]})
def squashing():
    subject = Subject(in_keys=["observation"], out_keys=["action"])
    see("forward", subject(seen()))
    see("by spec", Subject(in_keys=["observation"], spec=Bounded(0.0, 2.0, shape=(3,)))(seen()))


@case(VmapModule)
def mapped():
    subject = Subject(stage("observation", "hidden"), 0)
    see("forward", subject(seen()))


@case(EnsembleModule)
def ensemble():
    subject = Subject(stage("observation", "hidden"), 4)
    see("forward", fixed(subject)(seen()))
    see("weights", shapes_of(subject))


@case(WrapModule)
def function():
    subject = Subject(lambda data: data.apply(torch.neg))
    see("forward", subject(seen()))


@case(MultiStepActorWrapper)
def planned_ahead():
    subject = Subject(TensorDictModule(lambda x: x.unsqueeze(-1), ["observation"], ["action"]), n_steps=3)
    data = subject(seen().set("is_init", torch.ones(4, 1, dtype=torch.bool)))
    see("first", data.exclude("action_orig"))
    see("cached", data["action_orig"])
    data["is_init"] = torch.zeros(4, 1, dtype=torch.bool)
    see("later", [subject(data)["action"].clone() for _ in range(4)])


@case(DecisionTransformerInferenceWrapper)
def with_context():
    keys = ["observation", "action", "return_to_go"]
    subject = Subject(TensorDictModule(lambda x, y, z: (x + y + z).cumsum(-2), keys, ["action"]), inference_context=2)
    see("forward", subject(TensorDict({key: wave(2, 4, 1) for key in keys}, [2])))


class Tokens(nn.Module):
    def forward(self, input_ids, attention_mask):
        return nn.functional.one_hot(input_ids, 3) * attention_mask.unsqueeze(-1), None


@case(LMHeadActorValueOperator)
def language():
    model = nn.ModuleDict({"transformer": Tokens(), "lm_head": nn.Linear(3, 3)})
    subject = fixed(Subject(model))
    see("forward", subject(TensorDict({"input_ids": torch.tensor([[0, 2]]), "attention_mask": torch.ones(1, 2)}, [1])))


def tree_node():
    counts = torch.tensor([1.0, 3.0, 2.0])
    entries = {"win_count": counts / 2, "visits": counts, "total_visits": counts.sum(), "prior_prob": counts / 6}
    return TensorDict({**entries, "sum_squared_rewards": counts / 3, "num_actions": torch.tensor(3)}, [])


@case(PUCTScore, UCBScore)
def weighted_score():
    subject = Subject(c=1.5)
    see("forward", subject(tree_node()))


@case(EXP3Score, UCB1TunedScore)
def score():
    subject = Subject()
    see("forward", subject(tree_node()))


class Drift(nn.Module):
    def forward(self, state, action):
        return state + action, -(state + action).abs().sum(-1, keepdim=True)


class Imagined(ModelBasedEnvBase):
    def __init__(self):
        super().__init__(TensorDictModule(Drift(), ["state", "action"], ["state", "reward"]), device="cpu")
        self.observation_spec = Composite(state=UnboundedContinuous(shape=(2,)))
        if RELEASE < "0.2":
            self.input_spec = Composite(state=UnboundedContinuous(shape=(2,)), action=UnboundedContinuous(shape=(2,)))
        else:
            self.state_spec = Composite(state=UnboundedContinuous(shape=(2,)))
            self.action_spec = UnboundedContinuous(shape=(2,))
        self.reward_spec = UnboundedContinuous(shape=(1,))

    def _reset(self, tensordict, **kwargs):
        return TensorDict({"state": torch.zeros(2)}, [])


def somewhere():
    data = TensorDict({"state": wave(1, 2, phase=1.0)}, [1])
    if RELEASE >= "0.2":
        data["done"], data["terminated"] = torch.zeros(2, 1, 1, dtype=torch.bool)
    return data


@case(CEMPlanner)
def cross_entropy():
    subject = Subject(Imagined(), 2, 2, 6, 3)
    see("forward", subject(somewhere())["action"])


@case(MPPIPlanner)
def path_integral():
    advantage = TensorDictModule(lambda state: -state.abs().sum(-1, keepdim=True), [("next", "state")], ["advantage"])
    subject = Subject(Imagined(), advantage, 1.0, 2, 2, 6, 3)
    see("forward", subject(somewhere())["action"])


@case(MPCPlannerBase)
def own_planner():
    class Homing(Subject):
        def planning(self, data):
            return -data["state"]

    subject = Homing(Imagined())
    see("forward", subject(somewhere()))
