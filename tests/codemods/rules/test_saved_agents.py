"""The rules for the calls that load a saved agent, or a pickle with gym's spaces."""

import pytest

SB3 = "from stable_baselines3 import PPO, SAC\nfrom stable_baselines3.common.vec_env import VecNormalize\n"
GYM = "import pickle\nimport gym\nimport joblib\nimport numpy as np\nenv = gym.make('CartPole-v1')\n"
OLD = {"source": ["stable-baselines3==1.8", "gym==0.21"], "select": ["sb3-load", "gym-pickle"]}
AGENT = "class Agent:\n    def __init__(self):\n        self.actions = env.action_space\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{SB3}PPO.load(path='a', env=e)", "PPO.load(path=converted('a'), env=e)"),
        (f"{SB3}VecNormalize.load(a, v)", "VecNormalize.load(converted(a), v)"),
        (f"{SB3}SAC(p, e).load_replay_buffer(a)", "load_replay_buffer(converted(a))"),
        (f"{SB3}SAC(p, e).set_parameters('a')", "set_parameters(converted('a'))"),
        (f"{SB3}t = {{'a': PPO, 'b': SAC}}\nt[name].load(a)", "t[name].load(converted(a))"),
        (f"{SB3}class Own(PPO):\n    pass\nOwn.load(a)", "Own.load(converted(a))"),
        (f"{SB3}def f(kind):\n    kind.load(a, env=e)", "kind.load(converted(a), env=e)"),
        (f"{SB3}if b:\n    m.save(a)\nelse:\n    PPO.load(a)", "PPO.load(converted(a))"),
        (f"{GYM}m = pickle.loads(b)\nm['a'].action_space", "load_pickle(b)\nm['a'].action_space"),
        (f"{GYM}pickle.dump([1, env.observation_space], f)\npickle.load(f)", "load_pickle(f)"),
        (f"{GYM}{AGENT}pickle.dump(Agent(), f)\npickle.load(f)", "load_pickle(f)"),
    ],
)
def test_rewritten(project, before, after):
    assert project.migrate(f"{before}\n", **OLD).without_copies().rstrip().endswith(after)
    assert "rl-migrate convert" in project.report.findings[0].message
    project.leaves(project.read(), **OLD)


@pytest.mark.parametrize(
    "code", ["joblib.load(a)['action_space']", "np.save(a, env.action_space)\nnp.load(a, None, True)"]
)
def test_another_loader_is_pointed_at_convert(project, code):
    (finding,) = project.migrate(f"{GYM}{code}\n", **OLD).report.remaining
    assert (finding.kind, "rl-migrate convert" in finding.message) == ("manual", True)


@pytest.mark.parametrize(
    "code",
    [
        f"{SB3}m = PPO(p, e)\nm.save('a')\nPPO.load('a')",
        f"{SB3}m = PPO(p, e)\nm.set_parameters(m.get_parameters())",
        f"{SB3}import json\njson.load(f)\nother.load(a)",
        f"{GYM}pickle.dump([env.action_space.n], f)\npickle.load(f)['rewards']",
        f"{GYM}np.load(a)['action_space']",
    ],
)
def test_left_alone(project, code):
    project.leaves(f"{code}\n", **OLD)


def test_current_code_is_left_alone(project):
    code = f"{SB3}{GYM}PPO.load(a)\npickle.load(f)['action_space']\n".replace(
        "import gym\n", "import gymnasium as gym\n"
    )
    project.leaves(code, source=["stable-baselines3==2.3"], select=OLD["select"])
