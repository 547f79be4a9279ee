"""The collector that runs in the calling process, and the trainer's hooks."""


class Steering(nn.Module):
    def forward(self, observation):
        return observation.cos() / 2


def steering():
    return TensorDictModule(Steering(), in_keys=["observation"], out_keys=["action"])


@case(
    Collector,
    values={"max_frames_per_traj": [3], "init_random_frames": [6], "total_frames": [10]},
    skip=["pin_memory", "compile_policy", "cudagraph_policy", "init_with_lag"],
)
def batches():
    subject = Subject(Stroller, steering(), frames_per_batch=6, total_frames=12)
    collected = [each.clone() for each in subject]
    see("batches", collected)
    see("done", collected[0]["done"] if RELEASE < "0.0.5" else collected[0]["next", "done"])
    if RELEASE < "0.0.5":
        see("count", collected[0]["step_count"])
    see("ids", collected[0]["traj_ids"] if RELEASE < "0.0.4" else collected[0]["collector", "traj_ids"])


@case(Collector, skip=["*"])
def methods():
    collector = Subject(pendulum, None, frames_per_batch=3, total_frames=9, split_trajs=False)
    see("seed", collector.set_seed(3))
    see("reset", collector.reset())
    batch = next(iter(collector))
    see("random", batch)
    if RELEASE < "0.0.5":
        see("count", batch["step_count"])
    see("ids", batch["traj_ids"] if RELEASE < "0.0.4" else batch["collector", "traj_ids"])
    see("weights", collector.update_policy_weights_())
    see("shutdown", collector.shutdown())


@case(Collector, skip=["*"])
def of_a_batch():
    collector = Subject(SerialEnv(2, Stroller), steering(), frames_per_batch=6, total_frames=12, split_trajs=False)
    collected = [each.clone() for each in collector]
    see("batches", collected)
    if RELEASE < "0.0.5":
        see("count", collected[0]["step_count"])


@case(Collector, skip=["*"], since="0.2")
def nested():
    collector = Subject(Squad((2,)), None, frames_per_batch=4, total_frames=4)
    see("batches", [each.clone() for each in collector])


@case(Collector, skip=["*"])
def policies():
    sizes = dict(frames_per_batch=3, total_frames=3, split_trajs=False)
    see("module", next(iter(Subject(Stroller, Steering(), **sizes)))["action"])
    see("named", next(iter(Subject(Stroller, lambda data: steer(data), **sizes)))["action"])
    see("keyed", next(iter(Subject(Stroller, Keyed(), **sizes)))["action"])
    see("callable", next(iter(Subject(Stroller, Driver(), **sizes)))["action"])


@case(Collector, skip=["*"])
def kept_batches():
    collector = Subject(Stroller, steering(), frames_per_batch=3, total_frames=6, split_trajs=False)
    see("action", [each["action"] for each in list(collector)])


@case(Collector, skip=["*"], since="0.1")
def uneven():
    collector = Subject(SerialEnv(2, Stroller), steering(), frames_per_batch=5, total_frames=11)
    see("sizes", [each.shape for each in collector])
    see("again", [each.shape for each in collector])


@case(Collector, skip=["*"], since="0.6")
def into_a_buffer():
    buffer = ReplayBuffer(storage=LazyTensorStorage(20))
    collector = Subject(Stroller, steering(), frames_per_batch=3, total_frames=6, replay_buffer=buffer)
    see("given", list(collector))
    see("stored", buffer[:])


@case(split_trajectories, since="0.0.5")
def split():
    collector = Collector(Stroller, steering(), frames_per_batch=6, total_frames=6, split_trajs=False)
    see("split", Subject(next(iter(collector)), prefix="collector"))


def rewarded():
    env = Stroller()
    return env.rollout(4, steer)


@case(LogScalar)
def logged():
    see("log", Subject()(rewarded()))


@case(RewardNormalizer)
def normalised():
    hook, data = Subject(), rewarded()
    hook.update_reward_stats(data)
    see("data", hook.normalize_reward(data))


@case(CountFramesLog)
def counted():
    see("log", Subject(2)(rewarded()))


@case(SelectKeys)
def selected():
    see("data", Subject(["action"])(rewarded()))


@case(BatchSubSampler, values={"sub_traj_len": [2]})
def sampled():
    see("shape", Subject(4)(torch.stack([rewarded(), rewarded()]).contiguous()).shape)


@case(LogValidationReward, skip=["*"])
def validated():
    hook = Subject(
        record_interval=1,
        record_frames=3,
        frame_skip=1,
        policy_exploration=steering(),
        **(dict(recorder=Stroller()) if RELEASE < "0.1.1" else dict(environment=Stroller())),
    )
    see("log", hook(rewarded()))


class Regression(nn.Module):
    def __init__(self):
        super().__init__()
        self.line = fixed(nn.Linear(2, 2))

    def forward(self, data):
        return TensorDict({"loss": (self.line(data["observation"]) - data["action"]).pow(2).mean()}, [])


@case(Trainer, values={"clip_norm": [0.01]}, skip=["progress_bar", "async_collection"])
def trained():
    loss = Regression()
    trainer = Subject(
        collector=Collector(Stroller, steering(), frames_per_batch=3, total_frames=6, split_trajs=False),
        total_frames=6,
        frame_skip=1,
        optim_steps_per_batch=2,
        loss_module=loss,
        optimizer=torch.optim.SGD(loss.parameters(), 0.1),
        progress_bar=False,
    )
    trainer.train()
    see("weights", loss.line.weight)
    see("frames", trainer.collected_frames)
