"""The hooks of custom envs and transforms. In each case, `«old|new»` marks what changes."""

import re
import textwrap

import pytest

HEAD = "from tensordict import TensorDict\nfrom torchrl.envs import EnvBase, ObservationNorm, Transform\n"
MARK = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)
ENV = "class A(EnvBase):\n    def _step(self, td):\n        "
STEP = "class A(Transform):\n    def _step(self, td«|, next_tensordict»):\n        "
CALL = "class A(Transform):\n    def _call(self, td):\n        "
RESET = "«|\n\n    def _reset(self, tensordict, tensordict_reset):\n        "
CASES = {
    "env-step": [
        ENV + 'return «TensorDict({"next": TensorDict({"a": 1})}, [])|TensorDict({"a": 1})»',
        ENV + 'out = TensorDict(«{\n            "next": {\n                "a": 1,\n            },\n        }|'
        '{\n            "a": 1,\n        }»)\n        return out',
        ENV + 'out = td.select()\n        out["next", "a"] = 1\n        return out«|["next"]»',
        ENV + 'td.set("next", TensorDict({"a": 1}))\n        return td«|["next"]»',
        ENV + 'return td.clone().update({"next": {"a": 1}})«|["next"]»',
        ENV + 'entries = dict(next={"a": 1})\n        return TensorDict(entries)«|["next"]»',
        ENV + 'return td.set("a", 1)',
        ENV + 'return EnvBase().step(td)«|["next"]»',
        'def step(td):\n    return TensorDict(«{"next": {"a": 1}}|{"a": 1}»)\n'
        "class A(EnvBase):\n    _step = staticmethod(step)",
        ENV + 'return TensorDict(«{"next": {"a": 1}}|{"a": 1}»)\nclass B(A):\n    def _step(self, td):\n'
        '        out = super()._step(td)\n        out[«"next", |»"a"] += out«["next"]|»["a"]\n        return out',
        ENV + "out = super()._step(td)\n        for _ in range(2):\n            out = out.clone()\n"
        '        return out.set(«("next", "a")|"a"», 1)',
        ENV + 'for out in [super()._step(td)]:\n            print(out[«"next", |»"a"])',
        'class A:\n    def _step(self, td):\n        return TensorDict({"next": {"a": 1}})',
    ],
    "transform-step": [
        'class A(Transform):\n    def _step(self, td«|, after»):\n«        after = td.get("next")\n|»'
        '        after["a"] = td["a"]\n«        td.set("next", after)\n|»        return «td|after»',
        STEP + 'return «td.set(("next", "a"), 1)|next_tensordict.set("a", 1)»',
        STEP + '«|td = td.clone(False).set("next", next_tensordict)\n        »log(td["next"], td)\n'
        '        return «super()._step(td)|td.set("next", super()._step(td, td["next"]))["next"]»',
        "class A(Transform):\n    def _step(self, td, after):\n        return after",
        "class A:\n    def _step(self, td):\n        return td",
    ],
    "transform-reset": [
        "class A(Transform):\n    def _call(self, td):\n        return td  # why"
        + RESET
        + "return self._call(tensordict_reset)»\n"
        "class B(A):\n    def _call(self, td):\n        return td",
        "class A(ObservationNorm):\n    def reset(self, td):\n«        super().reset(td)\n|»        return td"
        + RESET
        + "tensordict_reset = self.reset(tensordict_reset)\n"
        "        return super()._reset(tensordict, tensordict_reset)»",
        "class A(ObservationNorm):\n    def _apply_transform(self, x):\n        return x",
        "class A:\n    def reset(self, td):\n        return td",
    ],
    "transform-keys": [
        "class A(Transform):\n    def __init__(self, keys, out=None):\n"
        '        super().__init__(keys, «out|keys if out is None else out», ["b"]«|, out_keys_inv=["b"]»)',
        'class A(Transform): ...\nA(in_keys=["a"]«|, out_keys=["a"]»), A([]), A(["a"], ["b"])',
        'ObservationNorm(in_keys=["a"])',
    ],
}


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule, cases in CASES.items() for case in cases])
def test_rewrite(project, rule, case):
    before, after = (HEAD + MARK.sub(side, case) + "\n" for side in (r"\1", r"\2"))
    assert project.rewrites(before, after, source="torchrl==0.1.1", select=f"torchrl-{rule}").left == []


def test_before_0_0_5_the_argument_was_the_outcome(project):
    code = HEAD + 'class A(Transform):\n    def _step(self, {}td):\n        return td.set("a", {}["action"])\n'
    project.rewrites(code.format("", "td"), code.format("previous, ", "previous"), source="torchrl==0.0.4")


def test_a_transform_that_the_project_calls_keeps_its_call(project):
    project.migrate(HEAD + "class A(Transform):\n    def _call(self, td): ...\nA()(td)\n", source="torchrl==0.0.3")
    assert "def forward(self, tensordict):\n        return self._call(tensordict)" in project.read()


@pytest.mark.parametrize(
    ("code", "source", "rule"),
    [
        (ENV + 'return TensorDict({"next": {}, "a": 1})', "0.1.1", "env-step"),
        ("class A(EnvBase):\n    def __init__(self):\n        super().__init__(batch_size=[4])", "0.0.3", "env-step"),
        ('class A(Transform):\n    def _step(self, td):\n        td["a"] = td["next"]', "0.1.1", "transform-step"),
        ('class A(Transform):\n    def _call(self, td):\n        td["action"]', "0.0.3", "transform-reset"),
        (CALL + 'same = td\n        same["action"]', "0.0.3", "transform-reset"),
        (CALL + 'td = super()._call(td)\n        td["action"]', "0.0.3", "transform-reset"),
        ('Transform(["a"], ["a"], ["b"], ["c"])', "0.5", "transform-keys"),
    ],
)
def test_what_needs_a_person(project, code, source, rule):
    project.migrate(HEAD + code + "\n", source=f"torchrl=={source}", select=f"torchrl-{rule}")
    assert [each[1:] for each in project.left] == [(f"torchrl-{rule}", "manual")]


def test_todays_transform_may_leave_the_first_observation_alone(project):
    project.leaves(HEAD + "class A(Transform):\n    def _call(self, td): ...\nA(['a'])\n", source="torchrl==0.5")


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ('if "sum" not in td.keys():\n            td.set("sum", 0)\n        td["sum"] += td["reward"]', 1),
        ("td[self.key] = td.get(self.key, 0) + 1", 1),
        ('td["n"] = td["n"] + 1\n    def reset(self, td):\n        return td.set("n", 0)', 1),
        ('if "a" in td.keys():\n            td["a"] = td["a"] + 1', 0),
        ('td["a"] *= 2\n    def reset(self, td):\n        td["a"] *= 2', 0),
    ],
)
def test_before_0_0_5_a_transform_saw_what_it_wrote_a_step_earlier(project, body, count):
    code = f"{HEAD}class A(Transform):\n    def _call(self, td):\n        self._check_inplace()\n        {body}\n"
    project.migrate(code, source="torchrl==0.0.3", select="torchrl-transform-reset")
    assert [kind for _, _, kind in project.left] == ["manual"] * count
    assert "_check_inplace" not in project.read()


@pytest.mark.parametrize(
    ("base", "method", "rule", "kind"),
    [
        (
            "EnvBase",
            "def _step(self, td):\n  out = super()._step(td)\n  out[KEY] = 1\n  return out",
            "env-step",
            "manual",
        ),
        ("EnvBase", 'def _step(self, td):\n  return super()._step(td).update({"next": extra})', "env-step", "manual"),
        (
            "EnvBase",
            'def _step(self, td):\n  self.log(super()._step(td))\ndef log(self, td):\n  td["next"]',
            "env-step",
            "manual",
        ),
        (
            "Transform",
            'def _step(self, td):\n  td[self.key] = td["next", "reward"]\n  return td',
            "transform-step",
            "unsafe",
        ),
        (
            "Transform",
            'def _step(self, td):\n  return td.update({"bonus": td["next", "reward"]})',
            "transform-step",
            "unsafe",
        ),
        ("Transform", "def _reset(self):\n  self.count = 0", "transform-reset", "manual"),
        (
            "StepCounter",
            'def reset(self, td):\n  super().reset(td)\n  td["step_count"] += 5\n  return td',
            "transform-reset",
            "unsafe",
        ),
        ("Transform", "def transform_input_spec(self, spec):\n  return Composite(action=wide)", "spec-entry", "manual"),
    ],
)
def test_a_hook_that_may_not_do_the_same_is_reported(project, base, method, rule, kind):
    code = f"from torchrl.envs import {base}\nclass Mine({base}):\n" + textwrap.indent(method, "  ") + "\n"
    project.migrate(code, source="torchrl==0.1.1", select=f"torchrl-{rule}")
    assert [each[1:] for each in project.left] == [(f"torchrl-{rule}", kind)]


def test_current_hooks_without_a_pin_stay(project):
    code = """
        from torchrl.envs import EnvBase, GymEnv, Transform

        class Flat(EnvBase):
            def _step(self, td):
                out = GymEnv("Pendulum-v1").step(td)
                out.update(out.pop("next"))
                return out

        class Count(Transform):
            def reset(self):
                self.steps = 0
        """
    project.leaves(code, select=["torchrl-env-step", "torchrl-transform-reset"])


@pytest.mark.parametrize(
    ("key", "hook", "source", "count"),
    [
        ("bonus", "describe", "0.8", 1),
        ("bonus", "transform_observation_spec", "0.8", 0),
        ("observation", "describe", "0.8", 0),
        ("bonus", "describe", "0.11", 0),
    ],
)
def test_a_new_key_needs_a_spec(project, key, hook, source, count):
    code = f"""
        from torchrl.envs import Transform, TransformedEnv

        class Copy(Transform):
            def __init__(self, target):
                super().__init__(["reward"], target)

            def {hook}(self, spec): ...

        TransformedEnv(env, Copy(["{key}"]))
        """
    project.migrate(code, source=f"torchrl=={source}", select="torchrl-transform-keys")
    assert project.left == [(5, "torchrl-transform-keys", "manual")] * count
