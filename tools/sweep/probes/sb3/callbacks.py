"""The library's callbacks, and those that a project writes."""


class Silent(BaseCallback):
    def _on_step(self):  # noqa: RET503
        if self.n_calls == 8:
            return False


class Holding(BaseCallback):
    def __init__(self):
        super().__init__()
        self.model, self.training_env, self.logger = None, None, None
        self.seen = []

    def _on_step(self):
        self.logger.record("own", 1)
        self.seen.append([self.training_env.num_envs, self.locals["rewards"], self.locals["dones"]])
        return True


class Stepless(BaseCallback):
    def _on_step(self):
        pass


def note(local_values, global_values):
    local_values.get("rewards")


@case(A2C, skip=["*"])
def own_callbacks():
    see("returns nothing", Subject("MlpPolicy", Walk(), seed=0).learn(20, callback=Silent()).num_timesteps)
    see("function", Subject("MlpPolicy", Walk(), seed=0).learn(20, callback=note).num_timesteps)
    see("lambda", Subject("MlpPolicy", Walk(), seed=0).learn(20, lambda *_: None).num_timesteps)
    see("in a list", Subject("MlpPolicy", Walk(), seed=0).learn(20, callback=[Stepless()]).num_timesteps)


@case(BaseCallback, skip=["*"])
def own_attributes():
    callback = Holding()
    A2C("MlpPolicy", Walk(), seed=0).learn(5, callback)
    see("seen", callback.seen)


@case(EvalCallback, skip=["render"])
def evaluating():
    made = Subject(Walk(), StopTrainingOnRewardThreshold(99), eval_freq=5, n_eval_episodes=2, log_path="log")
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(10, made).num_timesteps)
    see("best", [made.best_mean_reward, made.last_mean_reward, made.evaluations_timesteps])


@case(EvalCallback, until="1.5", skip=["*"])
def evaluating_by_position():
    made = Subject(Walk(), None, 2, 5)
    see("values", [made.n_eval_episodes, made.eval_freq])


@case(CheckpointCallback)
def checkpoints():
    import pathlib
    import tempfile

    folder = tempfile.mkdtemp(dir=".")
    A2C("MlpPolicy", Walk(), seed=0).learn(10, Subject(5, folder, "saved"))
    see("files", sorted(each.name for each in pathlib.Path(folder).iterdir()))


@case(StopTrainingOnMaxEpisodes)
def episodes():
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(50, Subject(2)).num_timesteps)


@case(EveryNTimesteps, skip=["*"])
def every():
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(50, Subject(4, StopTrainingOnMaxEpisodes(1))).num_timesteps)


@case(StopTrainingOnRewardThreshold, skip=["*"])
def threshold():
    see(
        "steps",
        A2C("MlpPolicy", Walk(), seed=0).learn(50, EvalCallback(Walk(), Subject(-99), eval_freq=5)).num_timesteps,
    )


@case(StopTrainingOnNoModelImprovement, skip=["*"])
def no_improvement():
    evaluating = EvalCallback(Walk(), callback_after_eval=Subject(1), eval_freq=1, n_eval_episodes=1)
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(50, evaluating).num_timesteps)


@case(CallbackList, skip=["*"])
def listed():
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(20, Subject([Stepless(), Silent()])).num_timesteps)


@case(ConvertCallback, skip=["*"])
def converted():
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(10, Subject(note)).num_timesteps)


@case(EventCallback, skip=["*"])
def event():
    see("steps", A2C("MlpPolicy", Walk(), seed=0).learn(10, Subject(Stepless())).num_timesteps)
