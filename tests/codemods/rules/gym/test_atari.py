import json

import pytest

PONG = 'import gym\n\nenv = gym.make("PongNoFrameskip-v4")\n'
MAKER = "import sys\n\nimport gym\n\nenv = gym.make({})\nenv.seed(0)\n"


def migrated(project, code, pins="gym==0.17.3", **files):
    project.migrate({"main.py": code, "requirements.txt": pins.replace(" ", "\n") + "\n", **files})
    return project.without_copies()


def notes(project):
    return [each.message for each in project.report.findings if each.rule == "gym-id" and each.differs]


@pytest.mark.parametrize(
    ("pins", "env", "is_guess"),
    [
        ("gym==0.17.3", "AtariPyEnv", False),
        ("gym==0.21.0 ale-py==0.7.4", "AleEnv074OnOldGym", False),
        ("gym==0.21.0 ale-py==0.7.1", "AleEnv070", False),
        ("gym==0.21.0", "AleEnv074OnOldGym", True),
        ("gym==0.23.1 ale-py==0.7.4", "AleEnv074", False),
        ("gym==0.23.1 ale-py==0.7.5", "AleEnv075", False),
        ("gym<0.26 atari-py", "AtariPyEnv", False),
    ],
)
def test_the_pins_choose_the_emulator(project, pins, env, is_guess):
    text = migrated(project, PONG, pins)
    assert text.endswith(f'register_atari({env})\n\nenv = gym.make("PongNoFrameskip-v4")\n')
    assert (bool(notes(project)), project.left) == (is_guess, [])


@pytest.mark.parametrize(("key", "env"), [("ale.lives", "AtariPyEnv"), ("lives", "AleEnv074OnOldGym")])
def test_without_a_pin_the_code_does(project, key, env):
    code = f'{PONG}env.reset()\n_, _, _, info = env.step(0)\nprint(info["{key}"])\n'
    assert f"register_atari({env})" in migrated(project, code, "gym")


@pytest.mark.parametrize(
    ("given", "files"),
    [
        ('"Pong-ramDeterministic-v4"', {}),
        ('f"{sys.argv[1]}-ram-v0"  # Atari\n', {}),
        ('sys.argv[1] + "NoFrameskip-v4"', {}),
        ('"{}Deterministic-v4".format(sys.argv[1].title() or "Pong")', {}),
        ("sys.argv[1]", {}),
        ('sys.argv[1] or "CartPole-v1"', {"run.sh": "python main.py Breakout-ram-v4\n"}),
        ('__import__("json").load(open("c.json"))["env"]', {"c.json": '{"env": "SeaquestDeterministic-v0"}'}),
    ],
)
def test_an_id_from_anywhere_is_registered_and_seeded(project, given, files):
    text = migrated(project, MAKER.format(given), **files)
    assert "register_atari(AtariPyEnv)" in text and "\nseed_env(env, 0" in text
    assert project.read("requirements.txt").startswith("gymnasium[atari") and project.left == []


@pytest.mark.parametrize("given", ['"CartPole-v1"', 'sys.argv[1] or "CartPole-v1"', 'f"CartPole-v{sys.argv[1]}"'])
def test_a_program_for_other_envs_gets_nothing(project, given):
    assert "atari" not in migrated(project, MAKER.format(given)) + project.read("requirements.txt")


def test_a_game_that_the_emulator_has_changed_is_named(project):
    migrated(project, PONG.replace("Pong", "Berzerk"))
    assert ["other frames than atari-py in Berzerk." in each for each in notes(project)] == [True]


def test_an_import_of_ale_py_does_not_keep_the_old_games(project):
    assert "register_atari(" in migrated(project, f"import ale_py\n{PONG}", "gym==0.21.0")


@pytest.mark.parametrize("pins", ["gym==0.26.2", "gymnasium==0.29.1"])
def test_the_last_old_emulator_needs_the_helper_only_for_what_is_gone(project, pins):
    code = PONG.replace("import gym", f"import {pins.partition('=')[0]} as gym")
    assert "register_atari" not in migrated(project, code, pins)
    assert "register_atari(AleEnv)" in migrated(project, code.replace("NoFrameskip", "Deterministic"), pins)


def test_current_code_keeps_todays_games(project):
    code = 'import ale_py\nimport gymnasium\n\nale = ale_py.ALEInterface()\ngymnasium.make("ALE/Pong-v5").reset()\n'
    project.leaves({"main.py": code, "requirements.txt": "gymnasium[atari]\n"})
    project.migrate({"other.py": 'import gym\n\ngym.make("CartPole-v1")\n'})
    assert project.read() == code


def test_a_retired_id_in_current_code_is_reported(project):
    code = 'import ale_py\nimport gymnasium\n\ngymnasium.make("PongDeterministic-v4")\n'
    assert (migrated(project, code, "gymnasium>=1.1"), project.left) == (code, [(4, "gym-id", "manual")])


def test_a_list_of_the_registry_has_the_games(project):
    code = 'import gym\n\nprint([each.id for each in gym.envs.registry.all() if "atari" in each.entry_point])\n'
    assert "register_atari(AtariPyEnv)" in migrated(project, code)


def test_a_notebook_defines_the_helpers_before_it_uses_them(project):
    sources = ["import gym", 'env = gym.make("Pong-v0")']
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": [each]} for each in sources]
    project.migrate({"a.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})}, source="gym==0.17")
    code = "\n".join("".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"])
    parts = ["class _AleInterface:", "class _AleEnv(", "class AtariPyEnv(", "\nregister_atari(AtariPyEnv)", "gym.make("]
    assert sorted(parts, key=code.index) == parts


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from gym.envs.atari import AtariEnv\nAtariEnv('pong')", "AtariPyEnv('pong')"),
        ("gym.register('A-v0', entry_point='gym.envs.atari:AtariEnv')", "gym.register('A-v0', entry_point=AtariPyEnv)"),
        (
            "hasattr(gym.envs, 'atari') and isinstance(env.unwrapped, gym.envs.atari.atari_env.AtariEnv)",
            "hasattr(env.unwrapped, 'ale')",
        ),
        ("import atari_py\natari_py.list_games()", "atari_games()"),
        ("from atari_py import get_game_path\nget_game_path('pong')", "atari_game_path('pong')"),
        ("from ale_py.roms import MsPacman\nprint(MsPacman, 'a')", "pathlib.Path(atari_game_path('ms_pacman')), 'a')"),
    ],
)
def test_the_emulators_own_names(project, before, after):
    assert migrated(project, f"import gym\n{before}\n").endswith(f"{after}\n")
    assert project.left == []


@pytest.mark.parametrize("code", ["import atari_py\natari_py.import_roms()", "if hasattr(gym.envs, 'atari'):\n    x()"])
def test_what_has_no_helper_is_reported(project, code):
    migrated(project, f"import gym\n{code}\n")
    assert (2, "gym-import", "manual") in project.left


def test_a_project_without_gym_moves_to_ale_py(project):
    text = migrated(project, "import atari_py\n\nale = atari_py.ALEInterface()\n", "atari-py==0.2.6")
    assert text.endswith("ale = AtariPyInterface()\n") and "gymnasium" not in project.read()
    assert (project.read("requirements.txt"), project.left) == ("ale-py\n", [])


@pytest.mark.parametrize(("pins", "is_copied"), [("gym==0.23.1", True), ("gym==0.26.2", False)])
def test_preprocessing_keeps_its_attributes(project, pins, is_copied):
    code = f"{PONG}env = gym.wrappers.AtariPreprocessing(env)\nprint(env.screen_size)\n"
    text = migrated(project, code, pins)
    assert text.endswith("print(env.screen_size[0])\n")
    assert ("env = AtariPreprocessing(env)" in text) == is_copied


@pytest.mark.parametrize(
    ("given", "expected"),
    [("env", "self.env.unwrapped._get_ram"), ("load()", 'self.env.env.get_wrapper_attr("_get_ram")')],
)
def test_a_private_method_is_found_behind_the_layers_that_make_adds(project, given, expected):
    wrapper = "class Memory(gym.ObservationWrapper):\n    def observation(self, frame):\n        return {}\n"
    code = f"{PONG}{wrapper}Memory({given}).reset()\n"
    text = migrated(project, code.format("self.env.env._get_ram()"))
    assert f"return {expected}()\n" in text


def test_an_import_of_ale_pys_module_for_gym_goes(project):
    project.migrate("import gym\nimport ale_py.env.gym\ngame = ale_py.env.gym.AtariEnv('pong')\n", source="gym==0.26")
    assert "ale_py.env.gym" not in project.read() and project.read().endswith("game = AleEnv('pong')\n")
