"""The envs and data on which transforms are tried."""


def toy_entries(time, action):
    return {
        "observation": wave(3, phase=time) + action.sum().float() / 4,
        "other": wave(2, phase=time + 0.5),
        "pixels": (wave(4, 5, 3, phase=time) * 100 + 120).to(torch.uint8),
        "image": wave(3, 4, 5, phase=time).abs(),
        "precise": wave(2, phase=time).double(),
        "received": action.float().clone(),
    }


class Toy(EnvBase):
    """It ends after four steps, and shows the action that reached it."""

    def __init__(self, action_spec=None):
        super().__init__(device="cpu", batch_size=torch.Size([]))
        self.time = 0
        if action_spec is None:
            action_spec = Bounded(-1.0, 2.0, shape=torch.Size([2]))
        self.idle = torch.zeros(action_spec.shape)
        specs = {
            "observation": Bounded(-4.0, 5.0, shape=torch.Size([3])),
            "other": UnboundedContinuous(shape=torch.Size([2])),
            "pixels": Bounded(0, 255, shape=torch.Size([4, 5, 3]), dtype=torch.uint8),
            "image": Bounded(0.0, 1.0, shape=torch.Size([3, 4, 5])),
            "precise": UnboundedContinuous(shape=torch.Size([2]), dtype=torch.float64),
            "received": UnboundedContinuous(shape=action_spec.shape),
        }
        self.observation_spec = Composite(**specs)
        if RELEASE < "0.0.4":
            self.input_spec = Composite(action=action_spec)
        else:
            self.action_spec = action_spec
        self.reward_spec = UnboundedContinuous(shape=torch.Size([1]))
        if "0.0.5" <= RELEASE < "0.2":
            self.done_spec = Categorical(2, shape=(1,), dtype=torch.bool)

    def _reset(self, tensordict=None, **kwargs):
        self.time = 0
        first = TensorDict(toy_entries(0, self.idle), [])
        first["done"] = torch.tensor([False])
        return first

    def _step(self, tensordict):
        self.time += 1
        outcome = TensorDict(toy_entries(self.time, tensordict["action"]), [])
        outcome["reward"] = wave(1, phase=2.0 * self.time) * 3
        outcome["done"] = torch.tensor([self.time >= 4])
        return TensorDict({"next": outcome}, []) if "0.0.5" <= RELEASE < "0.2" else outcome

    def _set_seed(self, seed):
        pass


class Team(EnvBase):
    """Two agents in a group, which has its own action, reward and end."""

    def __init__(self):
        super().__init__(device="cpu", batch_size=torch.Size([]))
        self.time = 0
        group = Composite(
            position=Bounded(-4.0, 5.0, shape=(2, 3)), received=UnboundedContinuous(shape=(2, 1)), shape=(2,)
        )
        self.observation_spec = Composite(agents=group)
        self.action_spec = Composite(agents=Composite(action=Bounded(-1.0, 2.0, shape=(2, 1)), shape=(2,)))
        self.reward_spec = Composite(agents=Composite(reward=UnboundedContinuous(shape=(2, 1)), shape=(2,)))
        own = Composite({key: Categorical(2, shape=(2, 1), dtype=torch.bool) for key in TEAM_ENDS}, shape=(2,))
        self.done_spec = Composite({key: Categorical(2, shape=(1,), dtype=torch.bool) for key in TEAM_ENDS}, agents=own)

    def observed(self, action):
        group = TensorDict({"position": wave(2, 3, phase=self.time), "received": action.clone()}, [2])
        data = TensorDict({"agents": group}, [])
        for key in TEAM_ENDS:
            data[key], data["agents", key] = torch.tensor([False]), torch.zeros(2, 1, dtype=torch.bool)
        return data

    def _reset(self, tensordict=None, **kwargs):
        self.time = 0
        return self.observed(torch.zeros(2, 1))

    def _step(self, tensordict):
        self.time += 1
        return self.observed(tensordict["agents", "action"]).set(("agents", "reward"), wave(2, 1, phase=self.time) * 3)

    def _set_seed(self, seed):
        pass


TEAM_ENDS = ("done", "terminated", "truncated")


def steering(action, key="action"):
    return lambda tensordict: tensordict.set(key, action.clone())


def drive(env, policy):
    see("observation_spec", env.observation_spec)
    see("action_spec", env.action_spec)
    see("reward_spec", env.reward_spec)
    first = env.reset()
    see("reset", first)
    see("step", env.step(policy(first)))
    see("rollout", env.rollout(6, policy))


def drive_team(env):
    see("observation_spec", env.full_observation_spec)
    see("action_spec", env.full_action_spec)
    see("reward_spec", env.full_reward_spec)
    see("done_spec", env.full_done_spec)
    see("rollout", env.rollout(4, steering(wave(2, 1, phase=1.0), ("agents", "action"))))


def episodes():
    """Two rows of five steps. An episode ends in the middle of the first."""
    done = torch.zeros(2, 5, 1, dtype=torch.bool)
    done[0, 2] = done[:, 4] = True
    data = TensorDict({"observation": wave(2, 5, 3), "action": wave(2, 5, 2, phase=2.0)}, [2, 5])
    data["next"] = TensorDict({"observation": wave(2, 5, 3, phase=1.0), "reward": wave(2, 5, 1), "done": done}, [2, 5])
    data.refine_names(None, "time")
    return data


def through_buffer(transform, data):
    """The buffer holds one item, so that a sample does not depend on the random numbers."""
    buffer = ReplayBuffer(storage=LazyTensorStorage(1), transform=transform)
    buffer.extend(data[:1])
    return buffer.sample(2)
