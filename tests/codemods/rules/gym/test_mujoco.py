"""gym-mujoco: mujoco-py's interface. tests/compat/test_mujoco_py.py runs what it writes."""

import pytest

OLD = "gym==0.21"
HOPPER = 'import gym\nenv = gym.make("Hopper-v2")\n'
OWN = "from gym.envs.mujoco import MujocoEnv\nclass Own(MujocoEnv):\n    def __init__(self):\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = env.sim.data.qpos", "x = env.unwrapped.data.qpos"),
        ("env.unwrapped.sim.model.opt.timestep = 1", "env.unwrapped.model.opt.timestep = 1"),
        ("env.sim.forward()", "sim_of(env).forward()"),
        ('x = env.data.get_site_xmat("a")', 'x = env.unwrapped.data.site("a").xmat.reshape(3, 3)'),
        ('x = env.model.geom_name2id("a")', 'x = mujoco_id(env.unwrapped.model, "geom", "a")'),
        ("d = env.sim.data; x = d.body_xpos[1]", "d = env.unwrapped.data; x = d.xpos[1]"),
        ("x = gym.make(name).sim.data", "x = sim_of(gym.make(name)).data"),
    ],
)
def test_a_certain_successor_is_written(project, before, after):
    project.migrate(f"{HOPPER}{before}\n", source=OLD)
    assert project.read().splitlines()[-1] == after
    assert project.left == []


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("env.sim.render(8, 8)", "manual"),
        ("env.model.get_xml()", "manual"),
        ("env.model.data.qpos", "manual"),
        ("env.sim.nsubsteps = 2", "manual"),
        ("env.data.site_xvelp", "manual"),
        ('env.data.get_site_jacp("a", out)', "manual"),
        ("map(env.model.body_name2id, names)", "manual"),
        ("import mujoco_py; mujoco_py.MjViewer(env.sim)", "manual"),
        ("from mujoco_py.generated import const; const.OBJ_BODY", "manual"),
        ("import mujoco_py; mujoco_py.MjSim(env.model, udd_callback=f)", "manual"),
        ('load().data.get_body_xpos("a")', "unsafe"),
    ],
)
def test_the_rest_is_reported(project, code, kind):
    project.migrate(f"{HOPPER}{code}\n", source=OLD)
    assert [each[1:] for each in project.left] == [("gym-mujoco", kind)]


def test_an_unused_import_goes(project):
    project.migrate(f"from mujoco_py import MjViewer\n{HOPPER}", source=OLD)
    assert "mujoco_py" not in project.read()


def test_a_look_up_whose_error_is_caught_is_reported(project):
    project.migrate(f'{HOPPER}try:\n    env.data.get_body_xpos("a")\nexcept ValueError:\n    pass\n', source=OLD)
    assert project.left == [(4, "gym-mujoco", "manual")]


def test_a_subclass_finds_its_observation_space(project):
    project.migrate(f'{OWN}        super().__init__("ant.xml", 5)\n', source=OLD)
    assert '("ant.xml", 5, observation_space=None)' in project.read()
    assert project.read().endswith("        finish_mujoco_env(self)\n")


@pytest.mark.parametrize(
    ("code", "rule"),
    [("        self.sim = make()\n", "gym-mujoco"), ("        pass\n    def viewer_setup(self): ...\n", "gym-member")],
)
def test_what_a_subclass_can_no_longer_set_is_reported(project, code, rule):
    project.migrate(OWN + code, source=OLD)
    assert [each[1:] for each in project.left] == [(rule, "manual")]


def test_a_simulation_of_ones_own_may_stay_on_mujoco_py(project):
    code = 'import gym, mujoco_py\nsim = mujoco_py.MjSim(mujoco_py.load_model_from_path("a"))\nsim.data.body_xpos\n'
    project.migrate(code, source=OLD)
    assert project.read().endswith(code.partition("\n")[2])
    assert {each[1:] for each in project.left} == {("gym-mujoco", "unsafe")}


def test_a_sim_that_a_subclass_gives_stays(project):
    project.migrate(f"{OWN}        self.sim.data.run()\nclass Other(Own):\n    sim = make()\n", source=OLD)
    assert "self.sim.data.run()" in project.read()


def test_look_alikes_stay(project):
    code = (
        "class Robot:\n    def body_name2id(self, name): ...\nmodel = Robot()\nmodel.body_name2id(1)\nload().save()\n"
    )
    code += "load().model.forward(1)\n"
    project.migrate(HOPPER + code, source=OLD)
    assert project.read().endswith(code)
    assert project.left == []


def test_current_code_stays(project):
    code = 'import gymnasium, robosuite\nenv = robosuite.make("Lift")\nenv.sim.data.get_body_xpos("a")\n'
    project.leaves(f'{code}gymnasium.make("Ant-v5").unwrapped.data.cfrc_ext\n', source="gymnasium==1.2")


def test_a_target_that_has_the_old_id_keeps_its_sim(project):
    project.migrate(f'{HOPPER}env.unwrapped.sim.data.get_body_xpos("a")\n', source=OLD, target="gymnasium==0.29")
    assert project.read().endswith('env.unwrapped.sim.data.get_body_xpos("a")\n')
