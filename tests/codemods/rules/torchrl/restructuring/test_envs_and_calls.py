import textwrap

import pytest

OLD = {"source": ["torchrl==0.1.1"]}
ENV = 'from torchrl.data import Composite\nfrom torchrl.envs import GymEnv\nenv = GymEnv("CartPole-v1")\nComposite\n'
OWN_ENV = "import torch\nfrom torchrl.envs import EnvBase\nclass Cart(EnvBase):\n    def __init__(self, device):\n"
MODULE = "from tensordict.nn import TensorDictModule\nnet = TensorDictModule(layer, keys, keys)\n"
FUNCTIONAL = f"{MODULE}import torch\nfrom tensordict.nn import make_functional\n"


def written_for(code):
    return {"source": ["torchrl==0.0.3"]} if "is_done" in code else OLD


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("env.input_spec = Composite(action=force, shape=())", "env.action_spec = force"),
        ("env.input_spec = env.observation_spec.clone()", "env.state_spec = env.observation_spec.clone()"),
        ('env.input_spec["action"].rand(), env.input_spec["x"]', 'env.action_spec.rand(), env.state_spec["x"]'),
        ('env.input_spec["full_action_spec"]', None),
        (
            'env.observation_spec["a"] = a\ndel env.observation_spec["b"]["c"]',
            "new_observation_spec = env.observation_spec.clone()\n"
            'new_observation_spec["a"] = a\ndel new_observation_spec["b"]["c"]\n'
            "env.observation_spec = new_observation_spec",
        ),
        ('class Own: ...\nOwn().observation_spec["a"] = env.observation_spec["a"]', None),
        (
            "env.reset()\nwhile not env.is_done:\n    td = env.step(td)\n    td = advance(td)",
            "env.reset()\ndone = False\nwhile not done:\n    td = env.step(td)\n"
            '    done = td["next", "done"].all()\n    td = advance(td)',
        ),
        (
            "env.step(td)\ntd = advance(td)\nprint(env.is_done)",
            'env.step(td)\ndone = td["next", "done"].all()\ntd = advance(td)\nprint(done)',
        ),
        ("class Job: ...\nprint(Job().is_done)", None),
    ],
)
def test_specs_and_flags_of_an_env(project, old, new):
    assert project.rewrites(f"{ENV}{old}\n", f"{ENV}{new or old}\n", **written_for(old)).left == []


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("env.input_spec = kept = specs", "input-spec"),
        ('env.input_spec.rand()["action"]', "input-spec"),
        ('spec = env.observation_spec; spec["a"] = a', "locked-spec"),
        ("print(job.is_done)", "env-done"),
        ("env.step(td); env.rollout(3); print(env.is_done)", "env-done"),
        ("same = env; env.step(td); same.reset(); print(env.is_done)", "env-done"),
        ("again = lambda: env.reset(); env.step(td); again(); print(env.is_done)", "env-done"),
        ("env.step(td); print(env.reset(), env.is_done)", "env-done"),
    ],
)
def test_other_shapes_are_reported(project, code, rule):
    assert project.migrate(f"{ENV}{code}\n", **written_for(code)).left == [(5, f"torchrl-{rule}", "manual")]


def test_a_constructor_may_change_its_own_specs(project):
    body = 'self.observation_spec["a"] = a\nself.extend()\n'
    project.leaves(
        OWN_ENV + textwrap.indent(body, " " * 8) + '    def extend(self):\n        del self.state_spec["b"]\n'
    )


def test_code_that_unlocks_specs_stays(project):
    project.leaves(ENV + 'env.set_spec_lock_(False)\nenv.observation_spec["a"] = a\n')


@pytest.mark.parametrize(
    ("body", "new"),
    [
        ("super().__init__(device=device)\nself.device = torch.device(device)\n", "super().__init__(device=device)\n"),
        ('super().__init__(device="cpu")\nself.device = device\n', None),
        ("super().__init__()\ndevice = choose()\nself.device = device\n", None),
    ],
)
def test_the_device_assignment_goes_only_if_the_device_stays(project, body, new):
    before, after = (OWN_ENV + textwrap.indent(each, " " * 8) for each in (body, new or body))
    if "torch." in before and "torch." not in after:
        after = after.removeprefix("import torch\n")
    project.rewrites(before, after, **OLD)
    assert [rule for _, rule, _ in project.left] == ([] if new else ["torchrl-behaviour"])


def test_a_losss_own_network_runs_inside_with(project):
    project.rewrites(
        """
        from torchrl.objectives import LossModule

        class Mine(LossModule):
            def forward(self, td):
                self.convert_to_functional(net, "q")
                return self.q(
                    td, params=self.target_q_params.detach()
                )["value"]
        """,
        """
        from torchrl.objectives import LossModule

        class Mine(LossModule):
            def forward(self, td):
                self.convert_to_functional(net, "q")
                with self.target_q_params.detach().to_module(self.q):
                    return self.q(
                        td
                    )["value"]
        """,
        target=["torchrl==0.11"],
    )


@pytest.mark.parametrize(
    "code", ["[net(td, params=p) for p in ps]", "net(net(td), params=p)", "torch.vmap(net, (None, 0))(td, p)"]
)
def test_calls_that_no_block_can_hold_are_reported(project, code):
    assert project.migrate(f"{MODULE}{code}\n").left == [(3, "torchrl-functional", "manual")]


def test_other_calls_keep_their_params(project):
    project.leaves(
        MODULE + "from torchrl.objectives.value import GAE\nGAE(gamma=1, lmbda=1)(td, params=p)\nget(url, params=p)\n"
    )


def test_recurrent_mode_on_an_unknown_module_is_reported_and_todays_function_stays(project):
    project.migrate("import torchrl.modules\nrnn.set_recurrent_mode(True)\ntorchrl.modules.set_recurrent_mode(True)\n")
    assert project.left == [(2, "torchrl-recurrent-mode", "manual")]


def test_an_env_that_follows_the_device_of_its_input(project):
    code = "from torchrl.envs import EnvBase\nclass A(EnvBase):\n  def _reset(self, x):\n    self.{} = d = x.device\n"
    assert (
        project.rewrites(
            code.format("device"), code.format("_device"), source="torchrl==0.1.1", select="torchrl-env-device"
        ).left
        == []
    )


def test_each_env_has_its_own_flag(project):
    loop = "{0}.reset()\nwhile not {0}.is_done:\n    td = {0}.step(td)\n"
    code = ENV + 'judge = GymEnv("Acrobot-v1")\n' + loop.format("env") + textwrap.indent(loop.format("judge"), "    ")
    lines = project.migrate(code, **written_for(code)).read().splitlines()
    assert [each.strip() for each in lines if "while" in each] == ["while not done:", "while not done2:"]


def test_newer_code_means_the_wrapped_envs_flag(project):
    project.leaves(ENV + "env.step(td)\nprint(env.is_done)\n", source="torchrl==0.15.0")


def test_a_variable_that_holds_the_spec_would_miss_the_clone(project):
    project.migrate(ENV + 'spec = env.observation_spec\nenv.observation_spec["a"] = a\nprint(spec)\n', **OLD)
    assert project.left == [(6, "torchrl-locked-spec", "unsafe")]


@pytest.mark.parametrize(
    "body",
    [
        "    super().__init__()\n    self.device = device\ndevice = property(read, write)\n",
        "    super().__init__()\n    device.name = choose()\n    self.device = device.name\n",
    ],
)
def test_an_own_setter_and_a_device_chosen_later_stay(project, body):
    assert project.migrate(OWN_ENV + textwrap.indent(body, "    "), **OLD).report.changes == ()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("p = make_functional(net); optimize(net.parameters())", "unsafe"),
        ("p = make_functional(net); torch.vmap(net)(td, p)", "manual"),
        ("make_functional(net).clone(); both = torch.stack([make_functional(net)]).expand(3, 1)", "manual"),
        ("p = make_functional(net, keep_params=True); own = lambda: net(td)\nnet(td, params=p) - own()", "unsafe"),
        ("p = make_functional(net)\nnet(td, load())", "unsafe"),
        ("p = make_functional(net)\nmystery(td, p)", "unsafe"),
    ],
)
def test_parameters_whose_use_may_change_are_reported(project, code, kind):
    project.migrate(f"{FUNCTIONAL}{code}\n", **OLD)
    assert {each[1:] for each in project.left} == {("torchrl-functional", kind)}


def test_parameters_that_go_to_no_module_stay(project):
    calls = "def save(name, params): ...\nsave(name, p)\nprint(name, p)\nlog.write(name, p)\ntorch.save(name, p)\n"
    assert project.migrate(f"{FUNCTIONAL}p = make_functional(net)\n{calls}", **OLD).read().endswith(calls)
    assert project.left == []


@pytest.mark.parametrize("source", ["torchrl==0.15.0", None])
def test_a_module_may_take_params_among_its_keywords(project, source):
    code = """
        from tensordict.nn import TensorDictModuleBase

        class Gain(TensorDictModuleBase):
            def forward(self, td, **options):
                return options["params"]

        Gain()(td, params=gains)
        """
    project.leaves(code, **({"source": source} if source else {}))
