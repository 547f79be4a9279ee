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
