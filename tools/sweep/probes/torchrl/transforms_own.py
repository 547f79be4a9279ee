"""A user's own transforms, one for each hook."""


@case(Transform, ObservationTransform, since="0.0.3")
def own_function():
    class Own(Subject):
        inplace = False

        def __init__(self):
            if RELEASE < "0.2":
                super().__init__(in_keys=["observation"], in_keys_inv=["action"])
            else:
                super().__init__(["observation"], ["observation"], ["action"], ["action"])

        def _apply_transform(self, value):
            return value + 10

        def _inv_apply_transform(self, value):
            return value / 2

    subject = Own()
    apply_alone(subject)
    env = TransformedEnv(Toy(), subject)
    drive(env, pushing())


@case(ObservationTransform, since="0.0.3", until="0.1")
def own_observations():
    class Own(Subject):
        inplace = False

        def _apply_transform(self, value):
            return value + 10

    drive(TransformedEnv(Toy(), Own(in_keys=["observation"])), pushing())


@case(Transform, since="0.0.3")
def own_call():
    class Own(Subject):
        def _call(self, data):
            return data.set("observation", data["observation"] * 2)

        def _inv_call(self, data):
            return data.set("action", data["action"] + 1)

    drive(TransformedEnv(Toy(), Own([])), pushing())


@case(Transform, since="0.1")
def own_forward():
    class Own(Subject):
        def forward(self, data):
            return data.set("observation", data["observation"] * 2)

    apply_alone(Own([]))
    drive(TransformedEnv(Toy(), Own([])), pushing())


@case(Transform, since="0.0.3")
def own_reset():
    class Own(Subject):
        inplace = False

        if RELEASE < "0.2.1":

            def reset(self, data):
                return data.set("other", data["other"] + 5)
        else:

            def _reset(self, data, first):
                return first.set("other", first["other"] + 5)

    drive(TransformedEnv(Toy(), Own([])), pushing())


@case(Transform, since="0.5", until="0.7")
def own_keys_to_read():
    class Own(Subject):
        def __init__(self):
            super().__init__(in_keys=["other"])

        def _reset(self, data, first):
            return first.set(self.in_keys[0], first[self.in_keys[0]] + 5)

    drive(TransformedEnv(Toy(), Own()), pushing())


@case(Transform, since="0.1")
def own_step_reads_action():
    class Own(Subject):
        if RELEASE < "0.2":

            def _step(self, data):
                data["next", "reward"] = data["next", "reward"] - data["action"].abs().sum()
                return data
        else:

            def _step(self, data, following):
                following["reward"] = following["reward"] - data["action"].abs().sum()
                return following

    see("alone", TransformedEnv(Toy(), Own([])).rollout(3, pushing()))
    scaling = ObservationNorm(0.5, 2.0, in_keys=[], in_keys_inv=["action"])
    see("scaled", TransformedEnv(Toy(), Compose(scaling, Own([]))).rollout(3, pushing()))


@case(Transform, since="0.5")
def own_step_writes_root():
    class Own(Subject):
        def _step(self, data, following):
            data["change"] = following["observation"] - data["observation"]
            return following

    see("rollout", TransformedEnv(Toy(), Own()).rollout(3, pushing()))


@case(Transform, since="0.0.3", until="0.11")
def own_new_key():
    class Own(Subject):
        inplace = False

        def __init__(self):
            super().__init__(in_keys=["observation"], out_keys=["doubled"])

        def _apply_transform(self, value):
            return value * 2

    see("step", TransformedEnv(Toy(), Own()).rollout(1, pushing())["next", "doubled"])


@case(Transform, since="0.1", until="0.7")
def own_inverse_keys():
    class Own(Subject):
        def __init__(self):
            super().__init__(in_keys=[], in_keys_inv=["push"], out_keys_inv=["action"])

        def _inv_apply_transform(self, value):
            return value / 2

    see("rollout", TransformedEnv(Toy(), Own()).rollout(3, steering(wave(2), "push")))


@case(Transform, since="0.0.3")
def own_observation_spec():
    class Own(Subject):
        inplace = False

        def transform_observation_spec(self, specs):
            specs["other"] = Bounded(-1.0, 1.0, shape=specs["other"].shape)
            return specs

    see("spec", TransformedEnv(Toy(), Own([])).observation_spec)


@case(Transform, since="0.0.3")
def own_reward_spec():
    class Own(Subject):
        inplace = False

        def transform_reward_spec(self, spec):
            if RELEASE < "0.2":
                spec = Bounded(-3.0, 3.0, shape=spec.shape)
            else:
                spec["reward"] = Bounded(-3.0, 3.0, shape=spec["reward"].shape)
            return spec

    see("spec", TransformedEnv(Toy(), Own([])).reward_spec)


@case(Transform, since="0.0.3")
def own_input_spec():
    class Own(Subject):
        inplace = False

        def transform_input_spec(self, specs):
            if RELEASE < "0.2":
                specs["action"] = Bounded(-3.0, 3.0, shape=specs["action"].shape)
            else:
                key = "full_action_spec", "action"
                specs[key] = Bounded(-3.0, 3.0, shape=specs[key].shape)
            return specs

    see("spec", TransformedEnv(Toy(), Own([])).action_spec)


@case(Transform, since="0.0.3", until="0.7")
def own_action_spec():
    """Nothing called this hook in these releases."""

    class Own(Subject):
        inplace = False

        def transform_action_spec(self, spec):
            spec["action"] = Bounded(-3.0, 3.0, shape=torch.Size([2]))
            return spec

    see("spec", TransformedEnv(Toy(), Own([])).action_spec)


@case(Transform, since="0.1")
def own_close():
    class Own(Subject):
        closings = 0

        def close(self):
            self.closings += 1

    transform = Own([])
    TransformedEnv(Toy(), transform).close()
    see("closings", transform.closings)


@case(Compose, since="0.5")
def plain_function():
    drive(TransformedEnv(Toy(), Subject(lambda data: data.set("other", data["other"] * 2))), pushing())
