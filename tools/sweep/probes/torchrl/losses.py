"""Losses and target updaters."""


class Steady(torch.distributions.Independent):
    """Its samples use no random numbers, so a formula compares whatever the order of its draws."""

    def __init__(self, loc, scale):
        super().__init__(torch.distributions.Normal(loc, scale), 1)

    def rsample(self, sample_shape=()):
        return (self.mean + self.stddev / 3).expand(*sample_shape, *self.mean.shape)

    def sample(self, sample_shape=()):
        return self.rsample(sample_shape).detach()


class LocAndScale(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 4)

    def forward(self, observation):
        loc, scale = self.linear(observation).chunk(2, -1)
        return loc, scale.exp()


class Paired(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(5, 1)

    def forward(self, observation, action):
        return self.linear(torch.cat([observation, action], -1))


def action_box():
    return Bounded(-torch.ones(2), torch.ones(2), torch.Size([2]))


def steady_actor(distribution=Steady):
    module = TensorDictModule(fixed(LocAndScale()), in_keys=["observation"], out_keys=["loc", "scale"])
    return ProbabilisticActor(
        module=module,
        spec=action_box(),
        distribution_class=distribution,
        return_log_prob=True,
        **(dict(in_keys=["loc", "scale"]) if RELEASE >= "0.0.4" else {}),
        **(dict(dist_in_keys=["loc", "scale"]) if "0.0.3" <= RELEASE < "0.0.4" else {}),
        **(dict(dist_param_keys=["loc", "scale"]) if RELEASE < "0.0.3" else {}),
    )


def choosing_actor():
    module = TensorDictModule(fixed(nn.Linear(3, 2)), in_keys=["observation"], out_keys=["logits"])
    return ProbabilisticActor(module=module, in_keys=["logits"], spec=OneHot(2), distribution_class=OneHotCategorical)


def plain_actor():
    return Actor(module=fixed(nn.Linear(3, 2)), spec=action_box(), in_keys=["observation"])


def action_critic():
    return ValueOperator(fixed(Paired()), in_keys=["observation", "action"])


def greedy_actor():
    return QValueActor(module=fixed(nn.Linear(3, 2)), spec=OneHot(2), in_keys=["observation"])


def with_choices(data):
    data["action"] = nn.functional.one_hot(torch.tensor([0, 1, 1, 0, 1, 0]), 2)
    return data


def with_advantages(actor, data):
    data["advantage"], data["state_value"] = wave(*data.shape, 1, phase=5.0), wave(*data.shape, 1, phase=7.0)
    data["value_target"] = data["advantage"] + data["state_value"]
    data["loc"], data["scale"] = wave(*data.shape, 2), wave(*data.shape, 2).exp()
    if RELEASE < "0.0.4":
        data["sample_log_prob"] = actor(data.clone())["sample_log_prob"].detach() * 0 - 2
    return data


def with_weights(data):
    data["_weight" if RELEASE < "0.11" else "priority_weight"] = wave(6).abs()
    return data


def spread(loss):
    """A loss draws the copies of its Q-network at random. They and the targets get fixed weights of their own."""
    for phase, name in enumerate(["qvalue", "target_qvalue", "target_value", "target_actor", "target_local_value"]):
        held = getattr(loss, name + "_network_params", None)
        for tensor in () if held is None else (held.values(True, True) if hasattr(held, "keys") else held):
            if tensor.shape != (5,):  # The support of a distributional actor.
                tensor.data.copy_(wave(*tensor.shape, phase=phase) / 2)
    return loss


def pulls(loss, terms):
    """For each term, the sizes of the gradients that it gives."""
    found = {}
    learnt = [each for each in loss.parameters() if each.requires_grad]
    for key, term in terms.items():
        if key.startswith("loss") and term.requires_grad:
            gradients = torch.autograd.grad(term.sum(), learnt, retain_graph=True, allow_unused=True)
            sizes = [each.norm().item() for each in gradients if each is not None]
            found[key] = torch.tensor(sorted(each for each in sizes if each > 1e-6))
    return found


def outcome(loss, data):
    """The terms, their gradients, and what the call has written into the batch."""
    before = set(data.keys()) - {"td_error"}
    terms = loss(data)
    assert all(each.isfinite().all() for each in terms.values())
    out = terms if RELEASE >= "0.0.4" else {key: each.squeeze(-1) for key, each in terms.items()}
    return {"out": out, "pull": pulls(loss, terms), "batch": {key: data[key] for key in set(data.keys()) - before}}


def learnt_size(loss):
    return sum(each.numel() for each in loss.parameters() if each.requires_grad)


@case(DQNLoss, values={"loss_function": ["l1"], "reduction": ["none"]})
def values():
    subject = Subject(greedy_actor(), **(dict(gamma=0.9) if RELEASE < "0.2" else {}))
    see("forward", outcome(spread(subject), with_choices(cut_episodes(6))))
    see("weighted", subject(with_weights(with_choices(cut_episodes(6))))["loss"].squeeze(-1))
    see("size", learnt_size(subject))


@case(DQNLoss, until="0.1.1", skip=["*"])
def single_number():
    see("loss", Subject(greedy_actor(), gamma=0.9)(with_choices(cut_episodes(6)))["loss"])


@case(DiscreteCQLLoss, values={"loss_function": ["l1"], "reduction": ["none"]})
def conservative_values():
    subject = Subject(greedy_actor(), action_space="one_hot")
    see("forward", outcome(spread(subject), with_choices(cut_episodes(6))))
    see("size", learnt_size(subject))


@case(DQNLoss, DiscreteCQLLoss, since="0.1.1", skip=["*"])
def indexes():
    actor = QValueActor(
        fixed(nn.Linear(3, 2)), in_keys=["observation"], spec=Categorical(2), action_space="categorical"
    )
    loss, data = Subject(actor, action_space="categorical", delay_value=True), cut_episodes(6)
    data["action"] = torch.tensor([0, 1, 1, 0, 1, 0])
    loss.make_value_estimator(ValueEstimators.TD0, gamma=0.9)
    see("forward", outcome(spread(loss), data))


@case(DQNLoss, since="0.1.1", skip=["*"])
def estimators_of_values():
    loss = Subject(greedy_actor(), action_space="one_hot", delay_value=True)
    loss.make_value_estimator(ValueEstimators.TD1, gamma=0.9)
    see("TD1", loss(with_choices(cut_episodes(6))))
    loss.make_value_estimator(ValueEstimators.TDLambda, gamma=0.9)
    see("TDLambda", loss(with_choices(cut_episodes(6))))


class Atoms(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.out_features = nn.Linear(3, 10), (5, 2)

    def forward(self, observation):
        return self.linear(observation).unflatten(-1, (5, 2))


@case(DistributionalDQNLoss, values={"reduction": ["none"]})
def distributions():
    actor = DistributionalQValueActor(
        module=fixed(Atoms()), support=torch.linspace(-2, 2, 5), spec=OneHot(2), in_keys=["observation"]
    )
    subject = Subject(actor, gamma=0.9)
    see("forward", outcome(spread(subject), with_choices(cut_episodes(6))))


@case(DDPGLoss, values={"loss_function": ["l1"], "reduction": ["none"]})
def deterministic():
    subject = Subject(plain_actor(), action_critic(), **(dict(gamma=0.9) if RELEASE < "0.2" else {}))
    see("forward", outcome(spread(subject), with_actions(cut_episodes(6))))
    see("weighted", subject(with_weights(with_actions(cut_episodes(6))))["loss_value"].squeeze(-1))
    see("size", learnt_size(subject))


@case(TD3Loss, TD3BCLoss, values={"loss_function": ["l2"], "reduction": ["none"], "num_qvalue_nets": [3]})
def twin():
    actor = plain_actor()
    subject = Subject(actor, action_critic(), policy_noise=0.0, **({} if RELEASE < "0.2" else dict(bounds=(-1, 1))))
    see("forward", outcome(spread(subject), with_actions(cut_episodes(6))))
    see("size", learnt_size(subject))
    subject.make_value_estimator(ValueEstimators.TDLambda, gamma=0.9)
    see("TDLambda", subject(with_actions(cut_episodes(6)))["target_value"])
    if RELEASE >= "0.2":
        see("actor", subject.actor_loss(with_actions(cut_episodes(6))))


@case(TD3Loss, since="0.2", skip=["*"])
def smoothing():
    loss = spread(Subject(plain_actor(), action_critic(), action_spec=action_box()))
    see("built", None)
    see("value", loss.value_loss(with_actions(cut_episodes(6))))


@case(SACLoss, values={"loss_function": ["l2"], "reduction": ["none"], "target_entropy": [-0.5]})
def with_value():
    subject = Subject(steady_actor(), action_critic(), state_critic(), alpha_init=0.5)
    see("forward", outcome(spread(subject), with_actions(cut_episodes(6))))
    see("size", learnt_size(subject))


@case(SACLoss, CrossQLoss, since="0.1", values={"reduction": ["none"], "num_qvalue_nets": [3], "max_alpha": [0.3]})
def soft():
    subject = Subject(steady_actor(), action_critic(), alpha_init=0.5)
    see("forward", outcome(spread(subject), with_actions(cut_episodes(6))))
    see("size", learnt_size(subject))
    see("weighted", subject(with_weights(with_actions(cut_episodes(6))))["loss_actor"].squeeze(-1))
    subject.make_value_estimator(ValueEstimators.TD1, gamma=0.9)
    see("TD1", subject(with_actions(cut_episodes(6)))["loss_qvalue"])


@case(SACLoss, CrossQLoss, since="0.1", skip=["*"])
def squashed():
    loss = spread(Subject(steady_actor(TanhNormal), action_critic()))
    see("built", None)
    see("forward", loss(with_actions(cut_episodes(6))))


@case(SACLoss, since="0.1", skip=["*"])
def ensemble():
    loss = Subject(steady_actor(), action_critic())
    see("copies", [each.detach() for each in loss.parameters() if each.requires_grad and each.shape == (2, 1, 5)])


@case(REDQLoss, values={"loss_function": ["l2"], "reduction": ["none"]}, skip=["gSDE"])
def randomized():
    subject = Subject(steady_actor(), action_critic(), num_qvalue_nets=3, alpha_init=0.5)
    see("built", learnt_size(spread(subject)))
    see("forward", outcome(subject, with_actions(cut_episodes(6))))
    see("weighted", subject(with_weights(with_actions(cut_episodes(6))))["loss_actor"].squeeze(-1))


@case(CQLLoss, values={"reduction": ["none"], "temperature": [2.0]})
def conservative():
    subject = Subject(steady_actor(), action_critic(), alpha_init=0.5, num_random=2)
    see("built", learnt_size(spread(subject)))
    see("forward", outcome(subject, with_actions(cut_episodes(6))))


@case(IQLLoss, values={"loss_function": ["l2"], "reduction": ["none"], "expectile": [0.7]})
def implicit():
    subject = Subject(steady_actor(), action_critic(), state_critic())
    see("forward", outcome(spread(subject), with_actions(cut_episodes(6))))
    see("size", learnt_size(subject))
    see("weighted", subject(with_weights(with_actions(cut_episodes(6))))["loss_qvalue"].squeeze(-1))


@case(DiscreteIQLLoss, values={"reduction": ["none"]})
def implicit_choice():
    critic = TensorDictModule(nn.Linear(3, 2), in_keys=["observation"], out_keys=["state_action_value"])
    subject = Subject(choosing_actor(), critic, state_critic(), action_space="one_hot")
    see("forward", outcome(spread(subject), with_choices(cut_episodes(6))))


@case(DiscreteSACLoss, values={"reduction": ["none"], "target_entropy": [0.2]})
def soft_choice():
    if RELEASE < "0.2":
        critic = ValueOperator(nn.Linear(3, 2), in_keys=["observation"])
    else:
        critic = ValueOperator(nn.Linear(3, 2), in_keys=["observation"], out_keys=["action_value"])
    subject = Subject(choosing_actor(), critic, num_actions=2, alpha_init=0.5)
    see("forward", outcome(spread(subject), with_choices(cut_episodes(6))))
    see("size", learnt_size(subject))


@case(
    PPOLoss,
    ClipPPOLoss,
    KLPENPPOLoss,
    A2CLoss,
    values={"loss_critic_type": ["l1"], "reduction": ["none"], "clip_value": [0.1], "clip_epsilon": [0.05]},
)
def on_policy():
    actor = steady_actor()
    subject = Subject(actor, state_critic())
    see("forward", outcome(subject, with_advantages(actor, with_actions(cut_episodes(2, 6)))))
    see("again", subject(with_advantages(actor, with_actions(cut_episodes(2, 6))))["loss_objective"].squeeze(-1))
    see("critic", subject.loss_critic(with_advantages(actor, with_actions(cut_episodes(2, 6)))))
    see("size", learnt_size(subject))


@case(ClipPPOLoss, A2CLoss, skip=["*"])
def sampled_entropy():
    actor = steady_actor(TanhNormal)
    if RELEASE < "0.9":
        loss = Subject(actor, state_critic(), entropy_coef=0.1, critic_coef=0.5, samples_mc_entropy=3)
    else:
        loss = Subject(actor, state_critic(), entropy_coeff=0.1, samples_mc_entropy=3)
    see("forward", outcome(loss, with_advantages(actor, with_actions(cut_episodes(2, 6)))))


@case(ClipPPOLoss, A2CLoss, skip=["*"])
def no_coefficients():
    actor = steady_actor()
    if RELEASE < "0.9":
        loss = Subject(actor, state_critic(), entropy_coef=0.0, critic_coef=0.0)
    else:
        loss = Subject(actor, state_critic(), entropy_coeff=0.0, critic_coeff=0.0)
    see("forward", outcome(loss, with_advantages(actor, with_actions(cut_episodes(2, 6)))))


@case(PPOLoss, A2CLoss, since="0.1.1", skip=["*"])
def own_advantages():
    loss = Subject(steady_actor(), state_critic())
    see("default", outcome(loss, with_actions(cut_episodes(2, 6))))
    loss.make_value_estimator(ValueEstimators.TD0, gamma=0.9)
    see("TD0", loss(with_actions(cut_episodes(2, 6))))
    loss.make_value_estimator(ValueEstimators.TD1, gamma=0.9)
    see("TD1", loss(with_actions(cut_episodes(2, 6))))
    loss.make_value_estimator(ValueEstimators.TDLambda, gamma=0.9, lmbda=0.8)
    see("TDLambda", loss(with_actions(cut_episodes(2, 6))))
    if RELEASE >= "0.3":
        loss.make_value_estimator(ValueEstimators.VTrace, gamma=0.9)
        see("VTrace", loss(with_actions(cut_episodes(2, 6))))


@case(ClipPPOLoss, since="0.2", skip=["*"])
def one_pass():
    loss = Subject(steady_actor(), state_critic(), functional=False)
    loss.make_value_estimator(ValueEstimators.GAE, gamma=0.9, shifted=True)
    see("forward", outcome(loss, with_actions(cut_episodes(2, 6))))


@case(ClipPPOLoss, since="0.2", skip=["*"])
def nested_keys():
    loss, data = Subject(steady_actor(), state_critic(("agent", "v"))), with_actions(cut_episodes(2, 6))
    loss.set_keys(value=("agent", "v"), advantage=("agent", "a"), reward=("agent", "reward"))
    data["next", "agent", "reward"], data["agent", "reward"] = wave(2, 6, 1, phase=6.0), wave(2, 6, 1)
    see("forward", outcome(loss, data))


@case(ReinforceLoss, since="0.1", values={"reduction": ["none"], "clip_value": [0.1]})
def scores():
    actor = steady_actor()
    subject = Subject(actor, state_critic())
    see("forward", outcome(subject, with_advantages(actor, with_actions(cut_episodes(6)))))
    see("estimated", subject(with_actions(cut_episodes(6)))["loss_value"])


@case(DDPGLoss, skip=["*"])
def shared_torso():
    torso = TensorDictModule(fixed(nn.Linear(3, 3)), in_keys=["observation"], out_keys=["hidden"])
    actor = Actor(fixed(nn.Linear(3, 2)), in_keys=["hidden"])
    critic = ValueOperator(fixed(Paired()), in_keys=["hidden", "action"])
    both = ActorCriticOperator(torso, actor, critic)
    loss = Subject(
        both.get_policy_operator(),
        TensorDictSequential(torso, critic),
        delay_value=False,
        **(dict(gamma=0.9) if RELEASE < "0.1" else {}),
    )
    see("forward", outcome(loss, with_actions(cut_episodes(6)))["pull"])


@case(DreamerModelLoss, until="0.4", skip=["*"])
def plain_world():
    see("built", Subject(TensorDictModule(Dreaming(), in_keys=["observation"], out_keys=["a"])).free_nats)


@case(ClipPPOLoss, A2CLoss, skip=["*"])
def shared_features():
    actor = steady_actor()
    torso = TensorDictModule(fixed(nn.Linear(3, 3)), in_keys=["observation"], out_keys=["observation"])
    both = ActorValueOperator(torso, actor, state_critic())
    loss = Subject(both.get_policy_operator(), both.get_value_operator())
    see("forward", outcome(loss, with_advantages(actor, with_actions(cut_episodes(6))))["pull"])


@case(SACLoss, IQLLoss, since="0.1", skip=["*"])
def shared_ensemble():
    torso = TensorDictModule(fixed(nn.Linear(3, 3)), in_keys=["observation"], out_keys=["observation"])
    both = ActorValueOperator(torso, steady_actor(), action_critic())
    see("size", learnt_size(Subject(both.get_policy_operator(), both.get_value_operator(), state_critic())))


@case(ClipPPOLoss, A2CLoss, since="0.2", skip=["*"])
def padding():
    actor = steady_actor()
    loss, data = Subject(actor, state_critic()), with_advantages(actor, with_actions(cut_episodes(6)))
    data["collector", "traj_ids"] = torch.tensor([0, 0, 0, 0, 1, 1])
    see("forward", loss(split_trajectories(data, prefix="collector"))["loss_critic"])


@case(DDPGLoss, since="0.2", skip=["*"])
def padded_replay():
    loss, data = Subject(plain_actor(), action_critic()), with_actions(cut_episodes(6))
    data["collector", "traj_ids"] = torch.tensor([0, 0, 0, 0, 1, 1])
    see("forward", loss(split_trajectories(data, prefix="collector"))["loss_value"])


@case(QMixerLoss, values={"loss_function": ["l1"]})
def mixed():
    local = TensorDictSequential(
        TensorDictModule(fixed(nn.Linear(3, 2)), [("agents", "observation")], [("agents", "action_value")]),
        QValueModule(
            action_value_key=("agents", "action_value"),
            out_keys=[("agents", "action"), ("agents", "action_value"), ("agents", "chosen_action_value")],
            action_space="categorical",
        ),
    )
    mixer = TensorDictModule(VDNMixer(2, "cpu"), [("agents", "chosen_action_value")], ["chosen_action_value"])
    subject, data = Subject(local, mixer, action_space="categorical"), cut_episodes(6)
    data["agents"] = TensorDict({"observation": wave(6, 2, 3), "action": (wave(6, 2) > 0).long()}, [6, 2])
    data["next", "agents"] = TensorDict({"observation": wave(6, 2, 3, phase=1.0)}, [6, 2])
    see("forward", outcome(spread(subject), data))


@case(DTLoss, values={"loss_function": ["l1"], "reduction": ["none"]})
def imitation():
    subject = Subject(plain_actor())
    see("forward", outcome(subject, with_actions(cut_episodes(2, 6))))


@case(OnlineDTLoss, values={"reduction": ["none"], "max_alpha": [0.3], "samples_mc_entropy": [2]})
def online_imitation():
    subject = Subject(steady_actor(), alpha_init=0.5)
    see("forward", outcome(subject, with_actions(cut_episodes(2, 6))))


@case(GAILLoss, values={"reduction": ["none"]})
def adversarial():
    scoring = TensorDictModule(fixed(Paired()), ["observation", "action"], ["score"])
    squashing = TensorDictModule(nn.Sigmoid(), ["score"], ["d_logits"])
    subject, data = Subject(TensorDictSequential(scoring, squashing)), with_actions(cut_episodes(6))
    data["collector_observation"], data["collector_action"] = wave(6, 3, phase=1.0), wave(6, 2)
    see("forward", outcome(subject, data))


class Dreaming(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 8)

    def forward(self, observation):
        first, second, third, fourth = self.linear(observation).split(2, -1)
        return first, second.exp(), third, fourth.exp(), first[..., None, None].expand(2, 6, 2, 2, 2)


@case(DreamerModelLoss, values={"free_nats": [0], "reco_loss": ["l1"]})
def world():
    names = ["prior_mean", "prior_std", "posterior_mean", "posterior_std", "reco_pixels"]
    out_keys = [("next", name) for name in names]
    dreaming = TensorDictModule(fixed(Dreaming()), in_keys=["observation"], out_keys=out_keys)
    subject = Subject(
        WorldModelWrapper(
            TensorDictSequential(dreaming),
            TensorDictModule(
                fixed(nn.Linear(3, 1)),
                in_keys=["observation"],
                out_keys=["reward" if RELEASE < "0.0.5" else ("next", "reward")],
            ),
        )
    )
    data = cut_episodes(2, 6)
    data["next", "pixels"] = wave(2, 6, 2, 2, 2)
    see("forward", subject(data)[0])


@case(DreamerValueLoss, values={"value_loss": ["l1"], "gamma": [0.5]})
def imagined_values():
    subject = Subject(state_critic())
    see(
        "forward",
        subject(TensorDict({"observation": wave(2, 6, 3), "lambda_target": wave(2, 6, 1)}, [2, 6]))[0][
            "loss_value"
        ].squeeze(-1),
    )


@case(DreamerActorLoss, values={"gamma": [0.5], "lmbda": [0.5]})
def imagined_returns():
    subject = Subject(plain_actor(), state_critic(), None)
    see("target", subject.lambda_target(wave(2, 6, 1), wave(2, 6, 1, phase=1.0)))


class Imagined(ModelBasedEnvBase):
    def __init__(self, world):
        super().__init__(world)
        self.observation_spec = Composite(state=Unbounded(shape=(3,)))
        self.action_spec, self.reward_spec = action_box(), Unbounded(shape=(1,))

    def _reset(self, tensordict, **options):
        return tensordict.select("state")


@case(DreamerActorLoss, since="0.0.5", until="0.6", skip=["*"])
def imagination():
    world = WorldModelWrapper(
        TensorDictModule(fixed(nn.GRUCell(2, 3)), in_keys=["action", "state"], out_keys=["state"]),
        TensorDictModule(fixed(nn.Linear(3, 1)), in_keys=["state"], out_keys=["reward"]),
    )
    loss = Subject(
        Actor(fixed(nn.Linear(3, 2)), in_keys=["state"]),
        ValueOperator(fixed(nn.Linear(3, 1)), in_keys=["state"]),
        Imagined(world),
        imagination_horizon=3,
    )
    see("forward", loss(TensorDict({"state": wave(2, 6, 3), "belief": wave(2, 6, 3)}, [2, 6]))[0])


@case(LossModule)
def own_loss():
    class Own(Subject):
        def __init__(self, critic):
            super().__init__()
            self.convert_to_functional(critic, "critic", create_target_params=True)

        def forward(self, data):
            if RELEASE < "0.0.4":
                self.critic(data, params=self.target_critic_params, buffers=self.target_critic_buffers)
            elif RELEASE < "0.3":
                self.critic(data, params=self.target_critic_params)
            else:
                with self.target_critic_params.to_module(self.critic):
                    self.critic(data)
            return TensorDict({"loss": data["state_value"].mean()}, [])

    loss = Own(state_critic())
    see("size", learnt_size(loss))
    see("forward", loss(cut_episodes(6)))


def updated_losses(loss, updater, count):
    """The loss after each step, while the network moves away from its target."""
    found = []
    for _ in range(count):
        for each in loss.parameters():
            if each.requires_grad:
                each.data.mul_(1.5)
        updater.step()
        found.append(loss(with_actions(cut_episodes(6)))["loss_value"].item())
    return found


def delayed_loss():
    if RELEASE < "0.2":
        return DDPGLoss(plain_actor(), action_critic(), gamma=0.9, delay_actor=True, delay_value=True)
    return DDPGLoss(plain_actor(), action_critic(), delay_actor=True, delay_value=True)


@case(SoftUpdate)
def blending():
    loss = spread(delayed_loss())
    subject = Subject(loss, eps=0.8)
    see("built", loss(with_actions(cut_episodes(6)))["loss_value"].squeeze(-1))
    subject.init_()
    see("steps", updated_losses(loss, subject, 3))


@case(SoftUpdate, since="0.2")
def by_tau():
    loss = delayed_loss()
    see("steps", updated_losses(loss, Subject(loss, tau=0.3), 3))


@case(HardUpdate)
def copying():
    loss = delayed_loss()
    subject = Subject(loss, value_network_update_interval=2)
    subject.init_()
    see("steps", updated_losses(loss, subject, 7))


@case(TargetNetUpdater)
def own_updater():
    class Own(Subject):
        def _step(self, p_source, p_target):
            p_target.data.copy_(p_source.data)

    loss = delayed_loss()
    see("steps", updated_losses(loss, Own(loss), 2))


@case(distance_loss)
def distances():
    see("l1", Subject(wave(6), wave(6, phase=1.0) * 3, "l1"))
    see("l2", Subject(wave(6), wave(6, phase=1.0) * 3, "l2"))
    see("smooth", Subject(wave(6), wave(6, phase=1.0) * 3, "smooth_l1"))


@case(next_state_value)
def bootstrapped():
    see("result", Subject(cut_episodes(6), state_critic(), next_val_key="state_value", gamma=0.9))


@case(hold_out_net)
def held_out():
    critic = state_critic()
    with Subject(critic):
        see("inside", critic(cut_episodes(6))["state_value"].requires_grad)
    see("after", critic(cut_episodes(6))["state_value"].requires_grad)
