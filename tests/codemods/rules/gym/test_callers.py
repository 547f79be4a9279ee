import pytest

FIVE = "o, r, terminated, truncated, i = env.step(0)\nd = terminated or truncated\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("o, r, d, i = env.step(0)\n", FIVE),
        ("o, r, _, _ = env.step(0)\n", "o, r, _, _, _ = env.step(0)\n"),
        ("o, r, d, i = env.step(0)  # act\n", FIVE.replace("(0)", "(0)  # act")),
        ("if a: o, r, d, i = env.step(0)\n", "if a: " + FIVE.replace("\nd", "; d")),
        ("print(env.step(0)[3])\n", "print(old_step(env.step(0))[3])\n"),
        ("o = env.reset()\n", "o, _ = env.reset()\n"),
        ("_ = 1\no = env.reset()\nprint(_)\n", "_ = 1\no = env.reset()[0]\nprint(_)\n"),
        ("x = env.reset()[0]\n", "x = env.reset()[0][0]\n"),
        ("o, i = env.reset(return_info=True)\n", "o, i = env.reset()\n"),
        ("env.seed(3)\no = env.reset()\n", "o, _ = env.reset(seed=3)\n"),
        ("print(env.seed(3))\n", "print(seed_env(env, 3))\n"),
        ("if show:\n    env.render()\n", "if show:\n    render_as(env)\n"),
        ("print(env.gravity)\n", "print(env.unwrapped.gravity)\n"),
        ('print(hasattr(env, "tau"))\n', 'print(env.has_wrapper_attr("tau"))\n'),
        ("env.np_random.randn(2, 3)\n", "env.np_random.standard_normal((2, 3))\n"),
        ("gym.logger.set_level(40)\n", "gym.logger.min_level = 40\n"),
        ('print("a" in gym.envs.registry.env_specs)\n', 'print("a" in gym.envs.registry)\n'),
    ],
)
def test_rewrites(gym, project, before, after):
    assert gym(before) == after
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "env.step(0)\nenv.reset()\nprint(env.step(0)[1])\n",
        "env.action_space.seed(1)\nprint(env.spec.id, env._max_episode_steps)\n",
        "env.gravity = 1\n",
        "import torch\nloss = torch.optim.SGD([]).step(closure)\n",
        "class N:\n    def reset(self): ...\n    def step(self, a): ...\nx = N().reset()\na, b, c, d = N().step(1)\n",
        "from stable_baselines3.common.vec_env import DummyVecEnv\nenv = DummyVecEnv([lambda: env])\n"
        "env.seed(1)\no = env.reset()\no, r, d, i = env.step([0])\n",
        "import numpy as np\nnp.random.randint(3)\nnp.random.RandomState(0).rand(2, 2)\n",
        'text = "see Taxi-v3"\n',
        'grid.render(mode="fast")\n',
        "registry = Registry()\nregistry.all()\n",
    ],
)
def test_leaves_look_alikes(gym, project, code):
    assert gym(code) == code
    assert project.left == []


def test_new_names_take_none_of_the_users(gym):
    migrated = gym("def f():\n    o, r, d, i = env.step(0)\n    return d, terminated\n")
    assert "o, r, step_terminated, truncated, i = env.step(0)\n    d = step_terminated or truncated\n" in migrated


def test_a_loop_of_episodes_is_seeded_once(gym):
    migrated = gym("env.seed(3)\nfor n in range(2):\n    env.reset()\n")
    assert migrated == "set_env_seed(env, 3)\nfor n in range(2):\n    env.reset()\n"


@pytest.mark.parametrize(("source", "differs"), [("gym==0.21", False), ("gym<0.24", True), ("gym==0.23", False)])
def test_the_report_says_when_the_random_stream_differs(gym, project, source, differs):
    gym("env.seed(3)\n", source=source)
    assert [each.differs for each in project.report.findings if each.rule == "gym-seed"] == [differs]


def test_a_guess_is_unsafe_and_stays_on_offer(project):
    code = "def play(task):\n    o = task.reset()\n    o, r, d, i = task.step(0)\n    return d\n"
    assert project.migrate(code).read() == code
    assert project.left == [(2, "gym-reset", "unsafe"), (3, "gym-step", "unsafe")]
    assert "d = terminated or truncated" in project.migrate(code, unsafe_fixes=True).read()


ELEMENTS = [
    "o = tasks[n].reset()",
    "o = tasks[0].reset()",
    "o = [each.reset() for each in tasks]",
    "o = [each.reset() for _, each in enumerate(tasks)]",
    "o = [each.reset() for _, (_, each) in enumerate(zip(n, tasks))]",
    "o = [each.reset() for each in tasks.values()]",
    "o = [each.reset() for _, each in tasks.items()]",
    "one = tasks[n]; o = one.reset()",
]


@pytest.mark.parametrize("reset", ELEMENTS)
@pytest.mark.parametrize("step", ["for t in tasks: o, r, d, i = t.step(0)", "o, r, d, i = tasks[n + 1].step(0)"])
def test_a_guess_holds_for_all_elements_of_a_container(project, reset, step):
    code = f"def play(tasks, n):\n    {reset}\n    {step}\n"
    assert project.migrate(code).left == [(2, "gym-reset", "unsafe"), (3, "gym-step", "unsafe")]
    migrated = project.migrate(code, unsafe_fixes=True).read()
    assert "reset()[0]" in migrated or "o, _ = " in migrated
    project.leaves(migrated, unsafe_fixes=True)


@pytest.mark.parametrize(
    ("reset", "stepped"),
    [
        ("o = others[n].reset()", "tasks[n]"),
        ("o = tasks.reset()", "tasks[n]"),
        ("o = tasks[1].reset()", "tasks[0]"),
        ("o = tasks['agent'].reset()", "tasks['task']"),
        ("o = [each.reset() for each, _ in zip(others, tasks)]", "tasks[n]"),
        ("o = [each.reset() for each, _ in tasks.items()]", "tasks[n]"),
    ],
)
def test_and_not_for_other_things(project, reset, stepped):
    code = f"def play(tasks, others, n):\n    {reset}\n    o, r, d, i = {stepped}.step(0)\n"
    assert project.migrate(code).left == [(3, "gym-step", "unsafe")]


@pytest.mark.parametrize(("base", "is_found"), [("Player", True), ("object", False)])
@pytest.mark.parametrize("field", ["self.task", "self.tasks[n]"])
def test_a_guess_holds_for_a_field_in_a_subclass(project, base, is_found, field):
    player = f"class Player:\n    def play(self, n):\n        o, r, d, i = {field}.step(0)\n"
    starter = f"from player import Player\nclass B({base}):\n    def start(self, n):\n        return {field}.reset()\n"
    project.migrate({"player.py": player, "main.py": starter}, unsafe_fixes=True)
    assert ("reset()[0]" in project.read()) == is_found


@pytest.mark.parametrize(
    ("code", "fixed"),
    [
        ("def film(task):\n    return task.render(mode='rgb_array')\n", ["gym-render"]),
        ("def film(page):\n    return page.render(mode='html')\n", []),
        ("def play(task=None):\n    o, r, d, i = task.step(0)\nplay()\n", ["gym-step"]),
        ("def play(task=1):\n    o, r, d, i = task.step(0)\nplay()\n", []),
        ("task = gym.make('x')\ntask = kit.A(task)\ntask = kit.B(task)\ntask.seed(1)\n", ["gym-seed"]),
        ("task = gym.make('x')\nagent = kit.Agent(task)\nagent.seed(1)\n", []),
        ("task = kit.make('x')\ntask = kit.A(task)\ntask.seed(1)\n", []),
    ],
)
def test_other_signs_of_an_env(project, code, fixed):
    project.migrate(f"import gym, kit\n{code}", source="gym==0.21")
    found = [(each.rule, each.kind) for each in project.report.findings]
    assert [each for each in found if each[0] not in ("gym-import", "gym-package")] == [(rule, "fix") for rule in fixed]


@pytest.mark.parametrize("step", ["action, extra = agent.step(o)", "action = agent.step(o, r)"])
def test_a_step_of_another_shape_is_no_envs(project, step):
    code = f"import gym\ndef act(agent, o, r):\n    h = agent.reset()\n    {step}\n"
    assert project.migrate(code, source="gym==0.21").left == []


@pytest.mark.parametrize(("other", "left"), [("ppo.py", 0), ("common/other.py", 1), ("__init__.py", 1)])
def test_a_folder_that_is_only_named_for_a_library_does_not_hide_it(project, other, left):
    code = "from stable_baselines3.common.env_util import make_vec_env\no, r, d, i = make_vec_env('x').step([0])\n"
    assert len(project.migrate({"main.py": code, f"stable_baselines3/{other}": ""}).left) == left


def test_a_module_named_as_its_folder_is_found_from_beside_it(project):
    files = {
        "task/task.py": "class Task:\n    def start(self):\n        return self.world.reset()\n",
        "task/pole.py": "import gym\nfrom task.task import Task\n"
        "class Pole(Task):\n    def __init__(self):\n        self.world = gym.make('CartPole-v1')\n",
    }
    assert "reset()[0]" in project.migrate(files, source="gym==0.21").read("task/task.py")


def test_a_projects_own_gym_is_not_the_library(project):
    code = 'import gym\no = gym.make("x").reset()\n'
    project.leaves({"main.py": code, "gym.py": "class E:\n    def reset(self): ...\ndef make(name):\n    return E()\n"})


def test_modern_code_is_left(project):
    project.leaves(
        """
        import gymnasium as gym
        env = gym.make("CartPole-v1", render_mode="human")
        o, info = env.reset(seed=1)
        first = env.reset()[0]
        while True:
            o, r, terminated, truncated, info = env.step(0)
            env.render()
            if terminated or truncated:
                break
        """
    )


def test_search_and_replace_is_finished(project):
    project.migrate('import gymnasium as gym\nenv = gym.make("A-v0")\no = env.reset()\no, r, d, i = env.step(0)\n')
    assert project.read().endswith("o, _ = env.reset()\n" + FIVE)


@pytest.mark.parametrize("order", [("agent.py", "main.py"), ("main.py", "agent.py")])
def test_files_may_be_migrated_one_by_one(project, order):
    project.write(
        {
            "main.py": 'import gym\nfrom agent import play\nplay(gym.make("CartPole-v1"))\n',
            "agent.py": "def play(env):\n    print(env.reset())\n    o, r, d, i = env.step(0)\n    return d\n",
        }
    )
    for name in order:
        project.migrate({}, paths=name)
    assert "print(env.reset()[0])\n    o, r, terminated, truncated, i" in project.read("agent.py")


def test_the_fallback_import_is_left(project):
    project.leaves("try:\n    import gymnasium as gym\nexcept ImportError:\n    import gym\n")


def test_a_removed_name_gets_advice(project):
    project.migrate("from gym.envs.classic_control import rendering\n")
    [finding] = project.report.remaining
    assert (finding.kind, "pygame" in finding.message) == ("manual", True)


@pytest.mark.parametrize(
    ("line", "reported"),
    [("o, r, d, _, i", True), ("o, r, d, cut, i", True), ("o, r, d, stop, i", False), ("o, r, _, _, i", False)],
)
def test_a_dropped_truncation_is_reported(project, line, reported):
    project.migrate(f"import gym\nd = stop = False\nwhile not (d or stop):\n    {line} = env.step(0)\n")
    assert project.left == [(4, "gym-truncation", "manual")] * reported


@pytest.mark.parametrize("given", ["1, env", "world=env"])
def test_an_env_is_followed_through_a_dataclass(gym, project, given):
    head = "import dataclasses\n@dataclasses.dataclass\nclass Run:\n    seed: int = 0\n    world: object = None\n"
    assert gym(f"{head}o = Run({given}).world.reset()\n").endswith(f"o, _ = Run({given}).world.reset()\n")
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "if is_new:\n    o, info = env.reset()\nelse:\n    o = env.reset()\n",
        'NEW = gym.__version__ >= "0.26"\nif NEW:\n    o, info = env.reset()\n',
    ],
)
def test_the_branch_for_the_new_reset_is_left(gym, code):
    assert gym(code) == code.replace(" o = env", " o, _ = env")


def test_the_fallback_for_the_old_reset_is_left(gym):
    code = "try:\n    o, info = env.reset()\nexcept ValueError:\n    o = env.reset()\n"
    assert gym(code) == code


def test_an_observation_of_two_parts_is_no_such_branch(gym):
    migrated = gym("if a:\n    x, v = env.reset()\nelse:\n    state = env.reset()\n")
    assert "x, v = env.reset()[0]" in migrated


@pytest.mark.parametrize(
    ("env_id", "source", "prints"),
    [("Taxi-v3", "gym==0.23", True), ("FrozenLake-v1", "gym==0.21", True), ("FrozenLake-v1", "gym==0.23", False)],
)
def test_a_board_that_was_printed_still_is(gym, env_id, source, prints):
    migrated = gym(f'toy = gym.make("{env_id}")\ntoy.render()\n', source=source)
    assert migrated.endswith('print(render_as(toy, "ansi"), end="")\n' if prints else "\nrender_as(toy)\n")


@pytest.mark.parametrize(
    ("made", "source", "expected"),
    [
        ('"Taxi-v3" if a else "CartPole-v1"', "gym==0.21", 'render_or_print(toy, ["Taxi"])'),
        ('os.environ.get("ENV", "FrozenLake8x8-v1")', "gym==0.21", 'render_or_print(toy, ["FrozenLake"])'),
        ('"FrozenLake-v1" if a else "CartPole-v1"', "gym==0.23", "render_as(toy)"),
        ('os.environ["ENV"]', "gym==0.21", "render_as(toy)"),
    ],
)
def test_an_env_that_may_have_printed_its_board(gym, made, source, expected):
    assert gym(f"import os\ntoy = gym.make({made})\ntoy.render()\n", source=source).endswith(f"\n{expected}\n")


def test_a_library_env_under_an_own_id_has_no_own_wrappers(gym):
    code = 'class W(gym.Wrapper): ...\ngym.register("A-v0", entry_point="gym.envs.toy_text:TaxiEnv")\n'
    assert gym(f'{code}gym.make("A-v0").env.s = 1\n', source="gym==0.21").endswith('"A-v0").unwrapped.s = 1\n')


def test_a_generator_is_seeded_again_in_place(gym):
    migrated = gym("env.np_random.seed(env.np_random.randint(9))  # per worker\n")
    assert (
        migrated
        == "env.np_random.bit_generator.state = PCG64(env.np_random.integers(9, dtype=int)).state  # per worker\n"
    )


@pytest.mark.parametrize("code", ["again = lambda: env.np_random.seed(1)\n", "(env.np_random.seed(1))\n"])
def test_seeding_a_generator_inside_an_expression_is_reported(gym, project, code):
    assert gym(code) == code
    assert [each[1:] for each in project.left] == [("gym-random", "manual")]


def test_a_retired_id_is_replaced_where_only_torchrl_makes_the_env(project):
    code = "from torchrl.envs import GymEnv\nGymEnv('CliffWalking-v{}'), GymEnv('ALE/Pong-v5')\n"
    assert project.rewrites(code.format(0), code.format(1), select=["gym"]).left == []


@pytest.mark.parametrize(
    ("name", "source", "left"),
    [
        ("reset", "gym==0.23", [(4, "gym-reset", "manual")]),
        ("step", "gym==0.23", [(4, "gym-step", "manual")]),
        ("close", "gym==0.23", []),
        ("reset", "gym==0.26", []),
    ],
)
def test_a_method_called_through_methodcaller_is_reported(gym, project, name, source, left):
    gym(f"from operator import methodcaller\nresults = list(map(methodcaller({name!r}), [env]))\n", source)
    assert project.left == left


@pytest.mark.parametrize(
    ("read", "target", "count"),
    [
        ("env.spec.trials", "1.4", 1),
        ("env.spec.tags", "0.29", 1),
        ("env.spec.autoreset", "1.4", 1),
        ("env.spec.autoreset", "0.29", 0),
        ("study.spec.trials", "1.4", 0),
    ],
)
def test_a_specs_lost_attributes_are_reported(gym, project, read, target, count):
    gym(f"print({read})\n", target=[f"gymnasium=={target}"])
    assert project.left == [(3, "gym-registry", "manual")] * count
