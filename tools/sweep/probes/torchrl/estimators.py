"""Value estimators and their functional forms."""


def state_critic(key="state_value"):
    return ValueOperator(fixed(nn.Linear(3, 1)), in_keys=["observation"], out_keys=[key])


def cut_episodes(*shape):
    """Consecutive steps. An episode terminates at the second step, and a time limit cuts the fourth."""
    done, terminated = torch.zeros(*shape, 1, dtype=torch.bool), torch.zeros(*shape, 1, dtype=torch.bool)
    done[..., 1, :], done[..., 3, :], terminated[..., 1, :] = True, True, True
    observation = wave(*shape, 3)
    following = torch.where(done, wave(*shape, 3, phase=1.0), observation.roll(-1, -2))
    data = TensorDict({"observation": observation}, shape, device="cpu")
    if RELEASE < "0.0.3":
        data["next_observation"] = following
    else:
        data["next"] = TensorDict({"observation": following}, shape)
    if RELEASE < "0.0.5":
        data["reward"], data["done"] = wave(*shape, 1, phase=2.0), done
    else:
        data["next", "reward"], data["next", "done"] = wave(*shape, 1, phase=2.0), done
    if RELEASE >= "0.2":
        data["next", "terminated"], data["next", "truncated"] = terminated, done & ~terminated
    return data


def with_time(data):
    data.names = [None, "time"]
    return data


def with_steps(data):
    data["steps_to_next_obs"] = torch.arange(12).reshape(2, 6, 1) % 3 + 1
    return data


def with_values(data):
    data["state_value"], data["next", "state_value"] = wave(2, 6, 1, phase=3.0), wave(2, 6, 1, phase=4.0)
    return data


def with_actions(data):
    data["action"] = wave(*data.shape, 2, phase=3.0) / 2
    data["sample_log_prob" if RELEASE < "0.9" else "action_log_prob"] = wave(*data.shape, phase=4.0) / 2 - 2
    return data


@case(GAE, TDLambdaEstimator, values={"lmbda": [0.0], "time_dim": [0]})
def traces():
    subject = Subject(gamma=0.9, lmbda=0.8, value_network=state_critic())
    see("forward", subject(cut_episodes(2, 6)))
    see("flat", subject(cut_episodes(6))["advantage"])
    see("steps", subject(with_steps(cut_episodes(2, 6)))["advantage"])
    if RELEASE >= "0.1":
        see("estimate", subject.value_estimate(cut_episodes(2, 6)))
        see("present", subject(with_values(cut_episodes(2, 6)))["advantage"])
    if RELEASE >= "0.2":
        see("timed", subject(with_time(cut_episodes(2, 6)))["advantage"])


@case(TD0Estimator, TD1Estimator, values={"time_dim": [0]})
def steps():
    subject = Subject(gamma=0.9, value_network=state_critic())
    see("forward", subject(cut_episodes(2, 6)))
    see("flat", subject(cut_episodes(6))["advantage"])
    see("steps", subject(with_steps(cut_episodes(2, 6)))["advantage"])
    if RELEASE >= "0.1":
        see("estimate", subject.value_estimate(cut_episodes(2, 6)))
        see("present", subject(with_values(cut_episodes(2, 6)))["advantage"])
    if RELEASE >= "0.2":
        see("timed", subject(with_time(cut_episodes(2, 6)))["advantage"])


@case(VTrace, values={"rho_thresh": [0.5], "c_thresh": [0.5]})
def off_policy():
    subject = Subject(gamma=0.9, actor_network=steady_actor(), value_network=state_critic())
    see("forward", subject(with_actions(cut_episodes(2, 6))))
    see("timed", subject(with_time(with_actions(cut_episodes(2, 6))))["advantage"])


@case(GAE, TDLambdaEstimator, since="0.1", skip=["*"])
def given_values():
    estimator = Subject(gamma=0.9, lmbda=0.8, value_network=None)
    see("forward", estimator(with_values(cut_episodes(2, 6))))


@case(GAE, TDLambdaEstimator, since="0.1", skip=["*"])
def other_keys():
    if RELEASE < "0.2":
        estimator = Subject(
            gamma=0.9,
            lmbda=0.8,
            value_network=state_critic("v"),
            advantage_key="a",
            value_target_key="t",
            value_key="v",
        )
    else:
        estimator = Subject(gamma=0.9, lmbda=0.8, value_network=state_critic(("agent", "v")))
        estimator.set_keys(advantage=("agent", "a"), value_target="t", value=("agent", "v"))
    see("forward", estimator(cut_episodes(2, 6)))


@case(GAE, since="0.2", skip=["*"])
def given_parameters():
    critic = state_critic()
    estimator, parameters = Subject(gamma=0.9, lmbda=0.8, value_network=critic), TensorDict.from_module(critic)
    targets = parameters.detach().apply(lambda each: each / 2)
    see("forward", estimator(cut_episodes(2, 6), params=parameters, target_params=targets))


@case(ValueEstimatorBase, skip=["*"])
def own():
    class Own(Subject):
        def forward(self, tensordict):
            return tensordict.set(self.advantage_key, self.value_network(tensordict).get(self.value_key) * 2)

    see("forward", Own(value_network=state_critic())(cut_episodes(6))["advantage"])


def signals():
    """The next value, the reward and the flag, which all the functions take in this order."""
    done = torch.zeros(2, 6, 1, dtype=torch.bool)
    done[0, 2] = True
    return wave(2, 6, 1, phase=1.0), wave(2, 6, 1, phase=2.0), done


@case(generalized_advantage_estimate, vec_generalized_advantage_estimate, since="0.0.3")
def of_traces():
    following, reward, done = signals()
    see("result", Subject(0.9, 0.8, wave(2, 6, 1), following, reward, done))
    if RELEASE >= "0.1.1":
        see("time", Subject(0.9, 0.8, wave(2, 6, 1), following, reward, done, time_dim=-3))
    if RELEASE >= "0.2":
        see("cut", Subject(0.9, 0.8, wave(2, 6, 1), following, reward, done, torch.zeros_like(done)))


@case(td_lambda_advantage_estimate, vec_td_lambda_advantage_estimate, since="0.0.3")
def of_lambda_advantage():
    following, reward, done = signals()
    see("result", Subject(0.9, 0.8, wave(2, 6, 1), following, reward, done))
    if RELEASE < "0.2":
        see("rolling", Subject(wave(2, 6, 1) / 10 + 0.8, 0.8, wave(2, 6, 1), following, reward, done, True))


@case(td_lambda_return_estimate, vec_td_lambda_return_estimate, since="0.0.3")
def of_lambda_return():
    following, reward, done = signals()
    see("result", Subject(0.9, 0.8, following, reward, done))
    see("rolling", Subject(wave(2, 6, 1) / 10 + 0.8, 0.8, following, reward, done, rolling_gamma=True))
    if RELEASE >= "0.2":
        see("cut", Subject(0.9, 0.8, following, reward, done, terminated=torch.zeros_like(done)))


@case(td0_advantage_estimate, td1_advantage_estimate, vec_td1_advantage_estimate, since="0.0.3")
def of_advantage():
    following, reward, done = signals()
    see("result", Subject(0.9, wave(2, 6, 1), following, reward, done))


@case(td0_return_estimate, td1_return_estimate, vec_td1_return_estimate)
def of_return():
    following, reward, done = signals()
    see("result", Subject(0.9, following, reward, done))
    see("named", Subject(gamma=0.9, next_state_value=following, reward=reward, done=done))


@case(vtrace_advantage_estimate)
def of_vtrace():
    following, reward, done = signals()
    see("result", Subject(0.9, wave(2, 6, 1) - 2, wave(2, 6, 1, phase=5.0) - 2, wave(2, 6, 1), following, reward, done))


@case(reward2go)
def of_rewards():
    _, reward, done = signals()
    see("result", Subject(reward, done, 0.9))
