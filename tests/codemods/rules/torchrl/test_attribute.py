import pytest

IMPORTS = "from tensordict import TensorDict\nfrom torchrl import data, envs, objectives\n"


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("data.Bounded(0, 1).space.{}", "minimum", "low"),
        ("data.Bounded(0, 1).space.{} = 2", "maximum", "high"),
        ("def f(env: envs.EnvBase): return env.observation_spec['x'].space.{}", "maximum", "high"),
        ("TensorDict().clone().{}('a', 'b')", "rename_key", "rename_key_"),
        ("objectives.PPOLoss(a, b).{}", "entropy_coef", "entropy_coeff"),
        ("class Own(objectives.PPOLoss):\n    def f(self): return self.{}", "actor", "actor_network"),
    ],
)
def test_a_renamed_attribute_is_followed(project, code, old, new):
    assert project.rewrites(f"{IMPORTS}{code.format(old)}\n", f"{IMPORTS}{code.format(new)}\n").left == []


@pytest.mark.parametrize(
    "code",
    [
        "def f(spec): return spec.minimum",
        "def f(agent): return agent.actor, agent.lock",
        "class Box: minimum = 0\nclass Own: space = Box()\nOwn().space.minimum",
        "class Own(objectives.PPOLoss):\n    def actor(self): ...\nOwn().actor",
    ],
)
def test_an_attribute_of_something_else_is_left(project, code):
    project.leaves(f"{IMPORTS}{code}\n")


def test_the_space_of_an_unknown_object_is_unsafe(project):
    code = f"{IMPORTS}def f(spec): return spec.space.minimum\n"
    assert project.rewrites(code, code).left == [(3, "torchrl-attribute", "unsafe")]


def test_an_attribute_that_a_subclass_assigns_may_be_its_own(project):
    code = f"{IMPORTS}class Own(objectives.PPOLoss):\n    def keep(self, net): self.actor = net\n"
    assert project.rewrites(code, code, source="torchrl==0.2").left == [(4, "torchrl-attribute", "unsafe")]
    project.leaves(code, source="torchrl==0.5")


def test_an_older_target_keeps_the_attribute(project):
    project.leaves(f"{IMPORTS}objectives.PPOLoss(a, b).entropy_coef\n", target="torchrl==0.8")


def test_a_name_of_the_librarys_own_is_doubted_on_an_unknown_object(project):
    code = "import torchrl\ndef f(x):\n    return x.critic_params, x.entropy_coef, x.actor\n"
    assert project.migrate(code, source="torchrl==0.2").left == [(3, "torchrl-attribute", "unsafe")]


def test_rename_key_lived_until_tensordict_0_3(project):
    code = "def f(td):\n    td.rename_key{}('a', 'b')\nimport tensordict\n"
    project.rewrites(code.format(""), code.format("_"), source="tensordict==0.1.2", unsafe_fixes=True)
