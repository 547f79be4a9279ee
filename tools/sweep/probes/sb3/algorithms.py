"""Building and training, for a few steps."""


@case(PPO, A2C, TRPO, skip=["use_sde"])
def on_policy():
    subject = Subject("MlpPolicy", Walk(), n_steps=8, seed=0)
    see("built", weights(subject))
    subject.learn(16)
    see("trained", weights(subject))
    see("action", subject.predict(np.ones(2, np.float32), deterministic=True)[0])


@case(DQN, QRDQN)
def discrete():
    subject = Subject(
        "MlpPolicy", Walk(True), buffer_size=50, learning_starts=8, seed=0, policy_kwargs=dict(net_arch=[4])
    )
    see("built", weights(subject))
    subject.learn(20)
    see("actions", subject.replay_buffer.actions[:20])
    see("trained", weights(subject))


@case(SAC, TD3, DDPG, TQC, skip=["use_sde_at_warmup"])
def continuous():
    subject = Subject("MlpPolicy", Walk(), buffer_size=50, learning_starts=5, seed=0, policy_kwargs={"net_arch": [4]})
    see("built", weights(subject))
    subject.learn(10)
    see("actions", subject.replay_buffer.actions[:10])
    see("trained", weights(subject))


@case(DQN, QRDQN, skip=["*"])
def defaults():
    model = Subject("MlpPolicy", Walk(True), buffer_size=50)
    see("values", [model.learning_starts, model.exploration_fraction, model.exploration_final_eps, model.batch_size])


@case(TD3, skip=["*"])
def spread_arguments():
    options = {"buffer_size": 50, "batch_size": 7}
    model = Subject("MlpPolicy", Walk(), **options)
    see("values", [model.batch_size, model.gradient_steps, model.train_freq.unit.value])


@case(RecurrentPPO, skip=["*"])
def recurrent():
    model = Subject("MlpLstmPolicy", Walk(), n_steps=8, n_epochs=1, seed=0, policy_kwargs={"lstm_hidden_size": 4})
    see("trained", weights(model.learn(8)))


@case(PPO, skip=["*"])
def state_dependent_noise():
    model = Subject("MlpPolicy", Walk(), n_steps=8, n_epochs=2, use_sde=True, seed=0)
    see("trained", weights(model.learn(16)))


@case(A2C, skip=["*"])
def time_limit():
    model = Subject("MlpPolicy", gym.wrappers.TimeLimit(Walk(), 3), n_steps=8, seed=0)
    see("trained", weights(model.learn(8)))


@case(A2C, DQN, skip=["*"])
def seeded_id():
    model = Subject("MlpPolicy", "CartPole-v1", seed=3)
    see("first", model.get_env().reset())
    see("samples", [int(model.action_space.sample()) for _ in range(9)])
    model.set_random_seed(4)
    see("again", model.get_env().reset())


@case(PPO, skip=["*"])
def positions():
    if RELEASE < "1.5":
        model = Subject("MlpPolicy", Walk(), 0.1, 8, 4, 2, 0.9, 0.8, 0.3, None, 0.25)
    else:
        model = Subject("MlpPolicy", Walk(), 0.1, 8, 4, 2, 0.9, 0.8, 0.3, None, True, 0.25, 0.5, 0.5, False, -1, 0.125)
    see("values", [model.ent_coef, model.target_kl])


@case(PPO, A2C, skip=["*"])
def architectures():
    for_both = Subject("MlpPolicy", Walk(), n_steps=8, seed=0, policy_kwargs=dict(net_arch=[4, 3]))
    see("list", weights(for_both.learn(8)))
    listed = Subject("MlpPolicy", Walk(), n_steps=8, seed=0, policy_kwargs=dict(net_arch=[dict(pi=[4], vf=[3, 2])]))
    see("list of dict", weights(listed.learn(8)))
    if RELEASE < "1.8":
        options = {"net_arch": [5, {"vf": [3]}], "activation_fn": nn.ReLU}
        mixed = Subject("MlpPolicy", Walk(), n_steps=8, seed=0, policy_kwargs=options)
        see("shared", weights(mixed.learn(8)))
        mixed.save("mixed")
        see("loaded", weights(Subject.load("mixed")))


@case(SAC, until="1.7", skip=["*"])
def removed_arguments():
    options = dict(net_arch=[4], sde_net_arch=None)
    model = Subject("MlpPolicy", Walk(), buffer_size=9, create_eval_env=False, policy_kwargs=options)
    see("steps", model.learn(3, eval_env=None, eval_freq=-1).num_timesteps)


@case(A2C, until="1.7", skip=["*"])
def evaluation_in_learn():
    model = Subject("MlpPolicy", Walk(), seed=0)
    model.learn(10, eval_env=Walk(), eval_freq=5, n_eval_episodes=2, eval_log_path="evaluated")
    see("results", dict(np.load("evaluated/evaluations.npz")))
    model = Subject("MlpPolicy", "CartPole-v1", create_eval_env=True, seed=0)
    model.learn(5, None, 100, None, 5, 2, "run", "created")
    see("created", np.load("created/evaluations.npz")["results"].shape)


@case(DQN, skip=["*"])
def hindsight():
    if RELEASE < "1.8":
        options = dict(n_sampled_goal=2, online_sampling=True, max_episode_length=3)
    else:
        options = dict(n_sampled_goal=2, online_sampling=True)
    model = Subject(
        "MultiInputPolicy",
        BitFlippingEnv(3, max_steps=3),
        replay_buffer_class=HerReplayBuffer,
        replay_buffer_kwargs=options,
        buffer_size=60,
        learning_starts=9,
        seed=0,
    )
    see("trained", weights(model.learn(12)))


@case(evaluate_policy)
def evaluation():
    model = A2C("MlpPolicy", Walk(), seed=0)
    see("result", Subject(model, Monitor(Walk()), n_eval_episodes=2))


@case(ReplayBuffer, RolloutBuffer, skip=["*"])
def buffer():
    made = Subject(2, gym.spaces.Box(0, 9, (2,), np.uint8), gym.spaces.Box(0, 1, (1,), np.float64))
    see("stored", [made.observations, made.actions])


@case(ARS, skip=["*"])
def random_search():
    see("trained", weights(Subject("LinearPolicy", Walk(), n_delta=2, seed=0).learn(20)))


@case(MaskablePPO, skip=["*"])
def masked():
    model = Subject("MlpPolicy", Walk(True), n_steps=8, n_epochs=2, seed=0).learn(8)
    torch.manual_seed(0)  # One action is allowed at a time, but torch draws it in another way.
    see("trained", weights(model))


class Features(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 3)
        self.layer = nn.Linear(2, 3)

    def forward(self, observations):
        return self.layer(observations)


@case(SAC, TD3, skip=["*"])
def extractor():
    options = dict(net_arch=[4], features_extractor_class=Features)
    model = Subject("MlpPolicy", Walk(), buffer_size=50, learning_starts=5, seed=0, policy_kwargs=options)
    see("is shared", model.actor.features_extractor is model.critic.features_extractor)
    see("trained", weights(model.learn(10)))
