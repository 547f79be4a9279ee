import pytest


@pytest.mark.parametrize(
    "code",
    [
        'print(gym.spec("A-v0").entry_point.__name__)\n',
        "known = gym.envs.registry\nprint(flags.all(), known)\n",
    ],
)
def test_leaves(gym, project, code):
    assert (gym(code), project.left) == (code, [])


def test_entry_points_in_code_for_gymnasium_stay(project):
    project.leaves('import gymnasium\nprint(gymnasium.spec("CartPole-v1").entry_point.split(":"))\n')


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("gym.envs.registry.env_specs = {}\n", "manual"),
        ("def limit(spec): return spec.timestep_limit\nclass Own: ...\nlimit(env.spec), limit(Own())\n", "unsafe"),
        ("def rows(table): return table.all()\nclass Own: ...\nrows(gym.envs.registry), rows(Own())\n", "unsafe"),
    ],
)
def test_reports(gym, project, code, kind):
    assert (gym(code), project.left) == (code, [(3, "gym-registry", kind)])


@pytest.mark.parametrize(
    ("code", "is_long"),
    [
        ("for n in range(1000): {}", True),
        ("for n in keep: {}", True),
        ("import itertools\nfor n in itertools.product(range(30), range(30)): {}", True),
        ("def add(n): {}\n[add((a, b)) for a in range(30) for b in range(30)]", True),
        ("sizes = [1, 2]\nfor m in sizes:\n    for n in range(9): {}", False),
        ("def add(n): {}\nadd(1)", False),
    ],
)
def test_a_register_in_a_long_loop(gym, project, code, is_long):
    code = code.format('gym.register(f"Own{n}-v0", entry_point=Own)') + "\n"
    last = (code.replace("gym.register", "register_many") if is_long else code).removeprefix("import itertools\n")
    assert (gym(code).endswith(last), project.left) == (True, [])


def test_a_register_that_was_slow_before_stays(gym):
    code = 'for n in keep: gym.register(f"Own{n}-v0", entry_point=Own)\n'
    assert gym(code, "gym==0.26") == code


def test_a_project_that_makes_its_own_computed_ids_gets_no_atari(project):
    code = 'import sys, gym\ngym.register("Own%s-v0" % size, entry_point=Own)\ngym.make(sys.argv[1])\n'
    assert "atari" not in project.migrate(code, source="gym==0.21").read()


def test_a_copied_helper_is_no_sign_of_atari(project):
    code = """
        import gym

        # Copied by rl-migrate (gym helper seed_env).
        def seed_env(env, seed):
            return env  # Atari's emulator takes its own.

        def play(name):
            return gym.make(name), "Own-v0"
        """
    assert "register_atari" not in project.migrate(code, source="gym==0.19").read()
    assert "register_atari" in project.migrate(code.replace("Copied", "Written"), source="gym==0.19").read()
