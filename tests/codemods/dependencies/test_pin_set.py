"""The requirements of a project move as one set, with the code."""

import pytest

GYM, NUMPY, TORCH = "gymnasium==1.4.*", "numpy>=2.2,<2.7", "torch>=2.11,<2.17"
CODE = "import gym\n"


@pytest.fixture
def moved(project):
    def moved(requirements, code=CODE, name="requirements.txt", **options):
        project.migrate({name: "\n".join(requirements.split()) + "\n", "main.py": code}, **options)
        return " ".join(project.read(name).split())

    return moved


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("torch==1.9.0", TORCH),
        ("torch==2.0.1+cu117 torchvision==0.15.2+cu117", f"{TORCH} torchvision>=0.26"),
        ("torch==2.4.1 torchvision==0.19.1", "torch==2.4.1 torchvision==0.19.1"),
        ("torchvision==0.4.0", "torchvision>=0.26"),
        ("torch==1.13.1 nvidia-cudnn-cu11==8.5.0.96 functorch==1.13.1 triton==2.0.0", TORCH),
        ("stable-baselines3[extra]==1.8.0", "stable-baselines3[extra]>=2.9"),
        ("stable_baselines3 torch==2.4.1", f"stable_baselines3 {TORCH}"),
        ("PettingZoo==1.17.0", "PettingZoo>=1.22"),
        ("numpy==1.19.5 scipy==1.5.4 pandas~=1.1", f"{NUMPY} scipy>=1.13 pandas>=2.2.2"),
        ("matplotlib<3.3 opencv_python==4.2.0.34", "matplotlib>=3.8.4 opencv_python>=4.10.0.84"),
        ("numpy==2.1.0 torch==2.5.1 scipy==1.14.1", "numpy==2.1.0 torch==2.5.1 scipy==1.14.1"),
        (
            "cloudpickle==1.3.0 Pillow>=6,!=7.1.0,<8 protobuf<4 six>=1",
            "cloudpickle>=1.3.0 Pillow>=6,!=7.1.0 protobuf six>=1",
        ),
        ("tqdm==4.50.0 black==22.3.0 hydra-core==1.1.0 pyglet==1.5.0", None),
        ("pkg-resources==0.0.0 dataclasses==0.8 sklearn==0.0", "scikit-learn"),
        ("Lasagne==0.2.dev1", "Lasagne"),
        ("hydra-core==1.0.6 omegaconf==2.0.6", "hydra-core>=1.1 omegaconf>=2.1"),
        ("ale-py==0.7.4", "ale-py>=0.9"),
    ],
)
def test_what_moves_with_gym(moved, project, before, after):
    assert moved(f"gym==0.21.0 {before}") == f"{GYM} {after or before}"
    assert project.left == []


def test_nothing_moves_while_the_known_packages_stay(project):
    pins = "gymnasium==1.1.1\nnumpy==2.1.0\ntorch==2.5.1\nscipy==1.11.0\nmujoco-py==2.1.2.14\ntensorflow==2.15.0\n"
    project.leaves({"requirements.txt": pins, "main.py": 'import gymnasium\n\ngymnasium.make("Hopper-v5")\n'})
    assert project.report.notes == ()


def test_the_tools_of_a_freeze_move_too(moved, project):
    others = [f"package{number}" for number in range(20)]
    frozen, loosened = (" ".join(f"{name}{bound}1.0" for name in ("isort", *others)) for bound in ("==", ">="))
    assert moved(f"gym==0.17.3 {frozen}") == f"{GYM} {loosened}"
    [note] = project.report.notes
    assert note.startswith("requirements.txt now allows later releases of isort, package0, ") and "16 more" in note


def test_the_note_on_loosened_pins_leaves_out_a_migrated_library(moved, project):
    assert "stable-baselines3>=" in moved("gym==0.21.0 stable-baselines3==1.8.0 scipy==1.4.1")
    [note] = project.report.notes
    assert "later releases of scipy, to go" in note


@pytest.mark.parametrize(("code", "stays"), [("", False), ("import keras\n", True)])
def test_a_conflict_in_a_freeze_goes_unless_the_code_uses_it(moved, project, code, stays):
    frozen = " ".join(f"package{number}==1.0" for number in range(20))
    assert ("tensorflow" in moved(f"gym==0.17.3 tensorflow==1.15.0 {frozen}", CODE + code)) == stays
    assert bool(project.left) == stays


def test_a_freeze_of_a_conda_environment_loses_its_paths(project):
    frozen = "certifi @ file:///tmp/build/80754af9/certifi_1606865/work\ngym==0.21.0\nmine @ file:///home/me/mine\n"
    project.migrate({"requirements.txt": frozen, "main.py": CODE})
    assert project.read("requirements.txt") == f"certifi\n{GYM}\nmine @ file:///home/me/mine\n"


@pytest.mark.parametrize("pin", ["tzdata=2025b=h04d1e81_0", "openssl=1.1.1c", "openssl=1.1.1r", "jpeg=9e"])
def test_a_conda_release_with_a_letter_gets_no_bound_in_pips_spelling(project, pin):
    project.migrate({"environment.yml": f"dependencies:\n- {pin}\n- numpy=1.19.2\n- gym=0.21\n", "main.py": CODE})
    assert project.read("environment.yml").splitlines()[1] == f"- {pin.partition('=')[0]}"


def test_the_files_of_one_folder_move_together(project):
    project.migrate({"requirements.txt": "gym\n", "requirements-plots.txt": "pandas==1.0.5\n", "main.py": CODE})
    assert project.read("requirements-plots.txt") == "pandas>=2.2.2\n"


def test_an_older_numpy_as_the_target_raises_no_floor(moved):
    after = moved("gym==0.21.0 numpy==1.19.5 scipy==1.5.4 torch==1.13.1", target="numpy==1.26")
    assert after == f"{GYM} numpy==1.26.* scipy>=1.5.4 torch==1.13.1"


@pytest.mark.parametrize(
    ("listed", "code", "extras"),
    [
        ("", 'gym.make("CartPole-v1")', ""),
        ("", 'gym.make("CartPole-v1").render()', "[classic-control]"),
        (" pygame", 'gym.make("CartPole-v1").render()', ""),
        ("", 'gym.make("LunarLander-v2")', "[box2d]"),
        ("", '# gym.make("LunarLander-v2")\ngym.Env', ""),
        ("", 'gym.make("Pong-v4")', "[atari]"),
        ("", 'gym.make("HalfCheetah-v2")', "[mujoco]"),
        ("", 'gym.wrappers.RecordVideo(gym.make("Pendulum-v1"), "films")', "[classic-control,other]"),
        (" moviepy", 'gym.wrappers.RecordVideo(gym.make("Pendulum-v1"), "films")', "[classic-control]"),
    ],
)
def test_gymnasium_gets_the_extras_that_the_code_needs(moved, listed, code, extras):
    assert moved(f"gym==0.21.0{listed}", CODE + code) == f"gymnasium{extras}==1.4.*{listed}"


def test_an_id_in_a_configuration_counts(project, moved):
    project.write({"conf/train.yaml": "env: BipedalWalker-v3\n"})
    assert moved("gym==0.21.0") == "gymnasium[box2d]==1.4.*"


def test_dead_back_ends_become_extras(moved):
    after = moved("atari-py==0.2.6 box2d-py==2.3.8 gym==0.17.3 mujoco_py>=2.0 AutoROM.accept-rom-license")
    assert after == "gymnasium[atari,box2d,mujoco]==1.4.*"


def test_the_report_names_each_back_end_and_what_the_extras_bring(moved, project):
    code = CODE + 'gym.make("PongNoFrameskip-v4")\ngym.wrappers.RecordVideo(gym.make("Hopper-v3"), "films")\n'
    assert moved("gym==0.21.0 ale-py==0.7.4 mujoco-py==2.1.2.14", code) == "gymnasium[mujoco,other]==1.4.* ale-py>=0.9"
    shown = " ".join(each.message for each in project.report.findings if each.differs and each.rule == "pins")
    assert [word for word in ("ale-py==0.7.4", "mujoco-py==2.1.2.14", "moviepy") if word not in shown] == []


def test_an_import_that_has_its_finding_does_not_keep_gym(moved, project):
    assert moved("gym==0.21.0", CODE + "from gym.envs.classic_control import rendering\n") == GYM
    assert project.left == [(2, "gym-import", "manual")]


def test_a_back_end_that_the_code_imports_stays_and_is_reported(moved, project):
    assert moved("gym==0.21.0 mujoco-py==2.1.2.14", CODE + "import mujoco_py\n") == f"{GYM} mujoco-py==2.1.2.14"
    assert project.left == [(2, "gym-mujoco", "unsafe"), (2, "pins", "manual")]


def test_a_gym_that_has_to_stay_gets_a_release_that_installs(moved, project):
    assert moved("gym[atari]==0.21.0 pfrl") == "gymnasium[atari]==1.4.* gym==0.23.* pfrl"


def test_back_ends_join_a_gymnasium_that_is_added_to_a_table(project):
    table = '[tool.poetry.dependencies]\npfrl = "*"\n{}'
    before = 'gym = "^0.23"\nAutoROM = {version = "^0.4", optional = true}\n'
    before += '[tool.poetry.extras]\ngames = ["AutoROM"]\n'
    project.migrate({"pyproject.toml": table.format(before), "main.py": CODE})
    after = 'gymnasium = { version = "==1.4.*", extras = ["atari"] }\ngym = "^0.23"\n'
    after += "[tool.poetry.extras]\ngames = []\n"
    assert project.read("pyproject.toml") == table.format(after)


def test_a_protocol_that_github_has_turned_off(moved):
    url = "github.com/deepmind/dm_control.git"
    assert moved(f"gym==0.21.0 git+git://{url}") == f"{GYM} git+https://{url}"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "setup.py",
            "setup(install_requires=['gym', 'atari-py', 'typing'], extras_require={'robots': ['mujoco-py<2.2']})\n",
            "setup(install_requires=['gymnasium[atari]>=1.4', ], "
            "extras_require={'robots': ['gymnasium[mujoco]==1.4.*']})\n",
        ),
        (
            "Pipfile",
            '[packages]\ngym = "*"\nmujoco-py = "*"\nscipy = "==1.4.1"\nprotobuf = "<4"\n\n'
            '[requires]\npython_version = "3.7"\n',
            '[packages]\ngymnasium = { version = ">=1.4", extras = ["mujoco"] }\nscipy = ">=1.13"\nprotobuf = "*"\n\n'
            '[requires]\npython_version = "3.10"\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\npython = ">=3.7.1,<4.0"\ngym = "^0.21"\npandas = "^1.3"\n',
            '[tool.poetry.dependencies]\npython = ">=3.10,<4.0"\n'
            'gymnasium = { version = "==1.4.*", extras = ["mujoco"] }\npandas = ">=2.2.2"\n',
        ),
        (
            "environment.yml",
            "channels: [pytorch]\ndependencies:\n- python=3.6\n- pytorch=1.4.0=py3.6_cuda10.1\n- cudatoolkit=10.1\n"
            "- _libgcc_mutex=0.1=main\n"
            "- openssl=1.1.1g=h7b6447c_0\n- scipy=1.4\n- pip:\n  - gym==0.17\n",
            f"channels: [pytorch]\ndependencies:\n- python=3.10\n- conda-forge::py{TORCH}\n"
            "- openssl\n- scipy>=1.13\n- pip:\n  - gymnasium[mujoco]==1.4.*\n",
        ),
    ],
    ids=["setup.py", "Pipfile", "Poetry", "conda"],
)
def test_each_file_keeps_its_style(project, name, before, after):
    typed = "from typing import Optional\nlimit: Optional[int] = None\n"
    project.migrate({name: before, "main.py": f'{CODE}{typed}gym.make("Hopper-v2")\n'})
    assert (project.read(name), "int | None" in project.read()) == (after, True)
    assert not any("needs Python" in note for note in project.report.notes)


@pytest.mark.parametrize(
    ("pin", "words"),
    [("tensorflow==1.15.0", "TensorFlow 2"), ("tensorflow-gpu>=1.8,<2.0", "TensorFlow 2"), ("procgen", "numpy<2")],
)
def test_a_set_that_cannot_be_made_whole_is_a_finding(moved, project, pin, words):
    assert moved(f"{pin} gym==0.23.1 numpy==1.19.5").startswith(f"{pin} {GYM}")
    [finding] = project.report.remaining
    assert (finding.line, finding.kind) == (1, "manual") and words in finding.message


def test_so_is_a_package_that_requires_one_old_torch(moved, project):
    assert moved("ptan==0.7 gym==0.17.3 torch==1.7.0").startswith(f"ptan==0.7 {GYM} torch>=")
    assert project.left == [(1, "pins", "manual")]


@pytest.mark.parametrize(("option", "left"), [("--index-url", [(1, "pins", "manual")]), ("--extra-index-url", [])])
def test_so_is_an_index_for_an_old_cuda_unless_pypi_is_searched_too(project, option, left):
    index = f"{option} https://download.pytorch.org/whl/cu113\n"
    project.migrate({"requirements.txt": f"{index}gym==0.21.0\ntorch==1.9.0\n", "main.py": CODE})
    assert project.left == left
    assert any("requirements.txt:1 is for an old CUDA" in note for note in project.report.notes) == (not left)


@pytest.mark.parametrize(
    ("torch", "torchvision", "after"), [(">=2.1.2,<3", "==0.16.2", ">=0.16.2"), ("==2.13.0", "==0.28.0", "==0.28.0")]
)
def test_torchvision_follows_a_torch_whose_range_reaches_the_target(moved, torch, torchvision, after):
    assert moved(f"gym==0.26.2 torch{torch} torchvision{torchvision}") == f"{GYM} torch{torch} torchvision{after}"


def test_so_is_a_tensordict_that_no_torchrl_takes(moved, project):
    assert moved("torchrl==0.15.0 tensordict==0.16.2", "import torchrl\n") == "torchrl==0.15.0 tensordict==0.16.2"
    assert project.left == [(2, "pins", "manual")]


def test_so_is_a_pin_that_has_to_wait(project, moved):
    project.write({"python2.py": "import torch\nprint 'old'\n"})
    assert moved("gym==0.21.0 torch==1.4.0 numpy==1.23.5", ignore="unreadable") == f"{GYM} torch==1.4.0 numpy==1.23.5"
    [finding] = project.report.remaining
    assert finding.message.startswith("torch==1.4.0 does not install on Python 3.10")
    assert "numpy stays as it is in requirements.txt: torch==1.4.0 does not run on numpy 2." in project.report.notes


def test_an_open_finding_holds_nothing_once_other_code_has_moved(moved, project):
    code = CODE + "import numpy as np\nnp.find_common_type([], [])\n"
    assert moved("gym==0.21.0 numpy==1.23.5", code) == f"{GYM} {NUMPY}"
    assert "todo[numpy-names]" in project.read(todos=True)


def test_the_whole_torchrl_stack_moves_beside_an_open_finding(moved, project):
    code = """
        from torchrl.collectors import SyncDataCollector
        from torchrl.envs import StepCounter, TransformedEnv
        from torchrl.envs.libs.gym import GymEnv
        from torchrl.objectives import DDPGLoss

        def build(actor, critic):
            env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter(50))
            return SyncDataCollector(env, actor, frames_per_batch=10, total_frames=10), DDPGLoss(actor, critic)
    """
    after = moved("torchrl==0.1.1 tensordict==0.1.2 torch==2.0.0 gym==0.26.2 numpy==1.23.5", code)
    assert after == f"torchrl==0.15.* tensordict==0.15.* {TORCH} {GYM} {NUMPY}"
    assert project.left


def test_guarded_old_names_hold_no_pin(moved):
    code = CODE + "try:\n    import pybullet_envs\nexcept ImportError:\n    pass\n"
    code += 'if hasattr(gym.spaces, "prng"):\n    gym.spaces.prng.seed(0)\n'
    assert moved("gym==0.17.3", code) == GYM


def test_stable_baselines3_takes_gym_along_where_the_code_does_not_import_it(moved, project):
    after = moved("gym==0.21.0 stable-baselines3==1.8.0", "from stable_baselines3 import PPO\n")
    assert after == f"{GYM} stable-baselines3>=2.9"
    assert any(each.differs and "its own API changed" in each.message for each in project.report.findings)


def test_gymnasium_is_added_beside_a_gym_for_older_pythons(project):
    old = 'gym==0.21.0 ; python_version < "3.9"\n'
    assert project.migrate({"requirements.txt": old, "main.py": CODE}).read("requirements.txt") == f"{GYM}\n{old}"


def test_mujoco_py_goes_with_its_last_import(moved):
    code = CODE + 'import mujoco_py\nprint(mujoco_py.MjSim(gym.make("Hopper-v3").model))\n'
    assert moved("gym==0.21.0 mujoco-py==2.1.2.14", code) == GYM.replace("==", "[mujoco]==")
