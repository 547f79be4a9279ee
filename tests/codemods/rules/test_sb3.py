"""The rules for Stable-Baselines3. The sweep and the legacy programs run what they write."""

import pytest
import yaml
from packaging.version import Version

from rl_migrate.compat.catalogue import facts, sb3

HEAD = """\
import stable_baselines3 as sb3
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.callbacks import BaseCallback, EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize, VecVideoRecorder
"""
STEP = "class Own(BaseCallback):\n    def _on_step(self):\n"
INIT = "class Own(BaseCallback):\n    def __init__(self):\n        super().__init__()\n"
ALL_DEFAULTS = "DQN=dict(learning_starts=50000)"


def old(release):
    return {"source": [f"stable-baselines3=={release}"]}


@pytest.mark.parametrize(
    ("release", "before", "after"),
    [
        ("1.0", "sb3.common.cmd_util.make_vec_env('a')", "env_util.make_vec_env('a')"),
        ("1.4", "EvalCallback(env, None, 2, 5)", "EvalCallback(env, None, n_eval_episodes=2, eval_freq=5)"),
        ("1.6", "PPO.load(path).learn(9, eval_env=None, eval_freq=-1)", "PPO.load(converted(path)).learn(9)"),
        ("1.6", "def f(model):\n    model.learn(9, eval_env=e)", "with_evaluation(model.learn)(9, eval_env=e)"),
        (
            "1.6",
            "A2C(p, e).learn(9, None, 1, e, 3)",
            "with_evaluation(A2C(p, e).learn)(9, None, 1, eval_env=e, eval_freq=3)",
        ),
        ("1.6", "sb3.A2C(p, e, create_eval_env=True)", "with_eval_env(sb3.A2C)(p, e, create_eval_env=True)"),
        (
            "1.6",
            "o = {'sde_net_arch': None, 'a': 1}\nSAC(p, e, policy_kwargs=o)",
            "o = {'a': 1}\nSAC(p, e, policy_kwargs=o)",
        ),
        ("1.8", "TD3(p, e, batch_size=4)", 'TD3(p, e, batch_size=4, gradient_steps=-1, train_freq=(1, "episode"))'),
        ("1.8", "class Own(DQN):\n    pass\nOwn(p, e)", "Own(p, e, learning_starts=50000)"),
        ("1.8", "DQN(p, e, **more)", f"with_old_seeds(with_defaults(DQN, {ALL_DEFAULTS})(p, e, **more))"),
        ("1.8", "t = {'a': DQN, 'b': SAC}\nt[name](p, e)", f"with_defaults(t[name], {ALL_DEFAULTS})(p, e)"),
        ("1.5", "SAC('CnnPolicy', e)", "with_shared_extractor(SAC)('CnnPolicy', e)"),
        (
            "1.7",
            "PPO(p, e, policy_kwargs={'net_arch': [4]})",
            "with_shared_layers(PPO)(p, e, policy_kwargs={'net_arch': [4]})",
        ),
        ("1.7", "PPO(p, e, policy_kwargs=load())", "with_shared_layers(PPO)(p, e, policy_kwargs=load())"),
        (
            "1.7",
            "o = {}\no['net_arch'] = [4]\nPPO(p, e, policy_kwargs=o)",
            "with_shared_layers(PPO)(p, e, policy_kwargs=o)",
        ),
        ("1.8", f"{STEP}        pass", f"{STEP}        return True"),
        ("1.8", f"{STEP}        if a:\n            return\n        return b", "return True\n        return b"),
        ("1.8", f"{STEP}        if a:\n            return False", "            return False\n        return True"),
        ("1.8", f"{STEP}        return None if a else b", "return (None if a else b) is not False"),
        ("1.8", f"{INIT}        self.training_env = None\n        self.a = 1", "__init__()\n        self.a = 1"),
        ("1.8", "def f(a, b):\n    print(a)\nPPO(p, e).learn(9, f)", "learn(9, stop_on_false(f))"),
        ("1.8", "PPO(p, e).get_env().render()", "old_rendering(PPO(p, e).get_env()).render()"),
        (
            "1.8",
            f"{STEP}        return self.training_env.get_images()",
            "old_rendering(self.training_env).get_images()",
        ),
        (
            "1.8",
            "class Own(DummyVecEnv):\n    def get_attr(self, name, indices=None):\n        pass",
            'if name == "render_mode":\n            return [None] * self.num_envs\n        pass',
        ),
        ("1.8", "make_vec_env(name, 2, 0)", "with_old_seeds(make_vec_env(name, 2, 0))"),
        ("1.8", "PPO.load(f, env=e)", "with_old_seeds(PPO.load(converted(f), env=e))"),
        ("1.8", "m = PPO.load(f, None)", "m = PPO.load(converted(f), None)"),
        ("1.8", "v = DummyVecEnv(makers)\nv.seed(3)", "seed_vec_env(v, 3)"),
        ("1.8", "m = SAC(p, e)\nm.set_random_seed(3)", "seed_model(m, 3)"),
        ("1.1", "m = SAC(p, e)\nm.set_env(e)", "set_model_env(m, e)"),
        ("1.1", "def use(agent):\n    agent.set_env(env=e)", "set_model_env(agent, env=e)"),
        ("1.8", "m = SAC(p, e)\nm.set_env(e)", "m.set_env(e)"),
        ("1.1", "class Own:\n    def set_env(self, e): ...\nOwn().set_env(1)", "Own().set_env(1)"),
    ],
)
def test_rewritten(project, release, before, after):
    assert project.migrate(f"{HEAD}{before}\n", **old(release)).without_copies().rstrip().endswith(after)
    assert project.left == []


@pytest.mark.parametrize(
    ("release", "code", "words"),
    [
        ("1.0", "from stable_baselines3 import HER", "HerReplayBuffer"),
        ("1.0", "from stable_baselines3.common import logger\nlogger.record('a', 1)", "model.logger"),
        ("1.6", "SAC(p, e, policy_kwargs=dict(sde_net_arch=[4]))", "sde_net_arch"),
        ("1.8", f"{INIT}        self.logger = make()", "another name"),
        ("1.8", "VecVideoRecorder(v, folder, trigger)", "moviepy"),
        ("1.8", "EvalCallback(e, render=True)", "render_mode"),
        ("1.7", "import sb3_contrib\nsb3_contrib.RecurrentPPO(p, e, policy_kwargs={'net_arch': [4]})", "extractor"),
    ],
)
def test_reported(project, release, code, words):
    (finding,) = project.migrate(f"{HEAD}{code}\n", **old(release)).report.remaining
    assert (finding.kind, words in finding.message) == ("manual", True)


@pytest.mark.parametrize(
    ("release", "code"),
    [
        ("1.6", "class Own:\n    def learn(self, eval_env):\n        pass\nOwn().learn(eval_env=e)"),
        ("1.6", "PPO(p, e, policy_kwargs=dict(net_arch=[dict(pi=[4], vf=[4])]))"),
        ("1.6", "SAC(p, e, policy_kwargs=dict(net_arch=[4]))\nother = dict(max_episode_length=3)"),
        ("1.5", "SAC('MlpPolicy', e)"),
        ("1.8", "PPO(p, e, policy_kwargs=dict(net_arch=[4]))\nDQN(p, e, learning_starts=9)"),
        ("1.8", "class Own:\n    def _on_step(self):\n        pass"),
        ("1.8", f"{STEP}        if a:\n            return False\n        else:\n            return True"),
        ("1.8", "template.render(name='a')\nPPO(p, e).learn(9, EvalCallback(e))"),
        ("2.3", "DQN(p, e, seed=0, **more).get_env().render()"),
    ],
)
def test_left_alone(project, release, code):
    project.leaves(f"{HEAD}{code}\n", **old(release))


@pytest.mark.parametrize("first", ["import gymnasium\n", ""])
def test_code_that_may_be_current_is_left_alone(project, first):
    project.leaves(f"{first}{HEAD}DQN(p, e, seed=0).get_env().render()\nPPO(p, e, policy_kwargs=dict(net_arch=[4]))\n")


def test_an_import_of_gym_dates_code_without_pins(project):
    assert "learning_starts=50000" in project.migrate(f"import gym\n{HEAD}DQN(p, gym.make('CartPole-v1'))\n").read()


def test_the_pins_move_with_the_code(project):
    pins = "stable-baselines3[extra]==1.8.0\nsb3-contrib==1.8.0\n"
    project.migrate({"main.py": f"{HEAD}DQN(p, e)\n", "requirements.txt": pins})
    assert {"stable-baselines3[extra]>=2.9", "sb3-contrib>=2.9"} <= set(project.read("requirements.txt").split())


def test_the_zoos_hyperparameters(project):
    text = """\
Pendulum-v0: &base
  n_timesteps: 9
  env_wrapper:
    - stable_baselines3.common.identity_env.IdentityEnv:
        dim: 2
  replay_buffer_kwargs: "dict(online_sampling=True)"
LunarLander-v2:
  policy: MlpPolicy
LunarLander-v3:
  policy: MlpPolicy
"""
    project.migrate({"sac.yml": text}, **old("1.1"))
    after = project.read("sac.yml")
    assert "common.envs.identity_env" in after and after.endswith("\nPendulum-v1: *base\n")
    assert list(yaml.safe_load(after)) == [*yaml.safe_load(text), "Pendulum-v1"]
    assert project.left == [(6, "sb3-config", "manual")]


def test_a_hydra_target_is_reported(project):
    project.migrate({"a.yaml": "_target_: stable_baselines3.DQN\ncreate_eval_env: false\n"}, **old("1.6"))
    messages = [each.message for each in project.report.remaining]
    assert len(messages) == 2 and "learning_starts=50000" in messages[0] and "create_eval_env" in messages[1]


def test_each_lost_path_has_a_successor_that_exists_or_advice():
    newest = sb3.READ.releases_in()[-1]
    lost = [each.path for each in facts.all_spellings(sb3.MODULES) if not each.is_current]
    found = {path: sb3.path_on(path, newest) for path in lost}
    assert len(lost) > 50 and [path for path, each in found.items() if not (each and (each.new or each.note))] == []
    assert [each.new for each in found.values() if each.new and not sb3.READ.exists(each.new, newest)] == []


def test_each_changed_default_of_an_algorithm_has_a_row():
    names = {each.path for each in facts.all_spellings(sb3.MODULES) if each.path.count(".") == 1 and each.is_current}
    newest, unlisted = sb3.READ.releases_in()[-1], set()
    for path in (each for each in names if "BaseAlgorithm" in sb3.lineage(each)):
        listed = {name for row in sb3.rows("default", path) for name in row["names"]}
        for name in sb3.READ.defaults(path).keys() - listed:
            values = {sb3.READ.default_in(path, name, each) for each in (Version("1.1.0"), newest)}
            unlisted |= {(path, name)} if len(values) > 1 and None not in values else set()
    assert unlisted == set()
