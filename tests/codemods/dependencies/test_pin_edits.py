"""What the rule `pins` writes, in each kind of dependency file."""

import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from rl_migrate.codemods import migrate
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_set import PinSet
from rl_migrate.codemods.dependencies.pin_targets import Target
from rl_migrate.compat.pins import formats

CODE = {"main.py": "import gymnasium\nimport numpy\n"}
OLD_CODE = {"main.py": "import gym\nimport numpy\n"}


@pytest.fixture
def raises(project):
    def raises(name, before, after, code=CODE, **options):
        project.migrate({**code, name: before}, **options)
        assert project.read(name) == textwrap.dedent(after).lstrip("\n")
        return project

    return raises


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("gym", "gymnasium>=1.4"),
        ("gym==0.21", "gymnasium==1.4.*"),
        ("Gym [atari] >= 0.10  # games", "gymnasium[atari]>=1.4  # games"),
        ("gym >= 0.19, < 0.22", "gymnasium==1.4.*"),
        ("gym>=0.9<0.22", "gymnasium==1.4.*"),
        ("gym (>=0.9)", "gymnasium>=1.4"),
        ("gym=0.21.0=pypi_0", "gymnasium=1.4"),
        ("gym==0.21 ; sys_platform == 'linux'", "gymnasium==1.4.* ; sys_platform == 'linux'"),
        ("gym[classic_control,accept-rom-license, atari]", "gymnasium[classic-control,atari]>=1.4"),
        ("gym[mujoco_py]~=0.26.0", "gymnasium[mujoco]==1.4.*"),
        ("gymnasium[accept-rom-license]<1", "gymnasium[atari]==1.4.*"),
        ("NumPy==1.23.5", "NumPy>=2.2,<2.7"),
        ('numpy<2; python_version >= "3.9"', 'numpy>=2.2,<2.7; python_version >= "3.9"'),
    ],
)
def test_a_requirement(raises, before, after):
    project = raises("requirements.txt", f"# gym and numpy\n{before}\ntqdm", f"# gym and numpy\n{after}\ntqdm")
    assert [(each.line, each.column, each.rule, each.fixed) for each in project.report.findings] == [
        (2, 1, "pins", True)
    ]


@pytest.mark.parametrize(
    "line",
    [
        "numpy",
        "numpy>=1.16",
        "numpy==2.2.6",
        "numpy==2.4.1",
        "gymnasium>=0.29",
        "gymnasium==1.4.2",
        "numpy==1.19; python_version < '3.8'",
        "gym-notices==0.0.8",
        "my_gym==0.1",
        "numpy-stl==1.0",
        "--index-url https://example.org/gym",
        "torch==1.13.1\ntorchrl>=0.1",
        "gym==0.21  # rl-migrate: ignore[pins]",
        "# rl-migrate: skip-file\ngym==0.21",
    ],
)
def test_what_stays(project, line):
    project.leaves({**CODE, "requirements.txt": line})
    assert project.report.notes == ()


@pytest.mark.parametrize(
    ("target", "before", "after"),
    [
        (["python==3.12"], "numpy==1.19", "numpy==2.6.*"),
        (["python==3.9"], "numpy==1.19", "numpy>=2.0,<2.7"),
        (["numpy==1.26"], "numpy==1.19", "numpy==1.26.*"),
        (["numpy==1.26"], "numpy==2.0", "numpy==2.0"),
        (["numpy==1.23", "python==3.13"], "numpy==1.19", "numpy==1.19"),
        (["gymnasium==0.29"], "gym[accept-rom-license]", "gymnasium[accept-rom-license]==0.29.*"),
    ],
)
def test_other_targets(raises, target, before, after):
    raises("requirements.txt", before, after, target=target)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("cp1252", ""),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", ""),
        ("utf-32-le", "\ufeff"),
    ],
)
def test_all_other_bytes_stay(project, newline, encoding, mark):
    def saved(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    project.migrate({**OLD_CODE, "requirements.txt": saved("gym\n# café €\n\ngymnasium<1\nnumpy<2\n")})
    assert (project.root / "requirements.txt").read_bytes() == saved("# café €\n\ngymnasium==1.4.*\nnumpy>=2.2,<2.7\n")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("requirements.txt", "gym[atari]==0.21\nsix\ngymnasium>=1.0\n", "six\ngymnasium[atari]>=1.4\n"),
        ("requirements.txt", "gymnasium==0.29.1\ngym  # envs\n", "gymnasium==1.4.*\n# envs\n"),
        ("requirements.txt", "gymnasium; os_name=='nt'\ngym\n", "gymnasium; os_name=='nt'\ngymnasium>=1.4\n"),
        ("setup.py", "setup(install_requires=['gym', 'gymnasium'])", "setup(install_requires=['gymnasium'])"),
        ("setup.py", "setup(install_requires=['gymnasium', 'gym'])", "setup(install_requires=['gymnasium'])"),
        (
            "setup.py",
            "setup(install_requires=['gym'], tests_require=['gymnasium'])",
            "setup(install_requires=['gymnasium>=1.4'], tests_require=['gymnasium'])",
        ),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  "gym",\n  "six",  # old\n  "gymnasium",\n]\n',
            '[project]\ndependencies = [\n  "six",  # old\n  "gymnasium",\n]\n',
        ),
        (
            "pyproject.toml",
            '[dependency-groups]\na = [\n  "gym",\n]\nb = [\n  "gymnasium",\n]\n',
            '[dependency-groups]\na = [\n  "gymnasium>=1.4",\n]\nb = [\n  "gymnasium",\n]\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\ngym = {version = "*", extras = ["box2d"]}\ngymnasium = "^0.28"\n',
            '[tool.poetry.dependencies]\ngymnasium = { version = "==1.4.*", extras = ["box2d"] }\n',
        ),
        ("environment.yml", "dependencies:\n- gym=0.21\n- gymnasium\n", "dependencies:\n- gymnasium\n"),
    ],
)
def test_gymnasium_is_listed_already(raises, name, before, after):
    raises(name, before, after, OLD_CODE)


def test_gym_beside_gymnasium_stays_unless_the_code_leaves_it(raises):
    raises("requirements.txt", "gym==0.26.2\ngymnasium>=0.29.1,<1.3\n", "gym==0.26.2\ngymnasium>=0.29.1,<1.3\n")


def test_each_extra_is_a_list_of_its_own(raises):
    before = "[options.extras_require]\na =\n  gym\nb =\n  gymnasium\n  gym\n"
    raises("setup.cfg", before, "[options.extras_require]\na =\n  gymnasium>=1.4\nb =\n  gymnasium\n", OLD_CODE)


def test_pyproject(raises):
    template = """
        [project]
        name = "gym"
        keywords = ["gym", "numpy"]
        dependencies = ["{}", '{}; os_name != "nt"', "numpy<1.20; python_version < \\"3.8\\""]
        [project.optional-dependencies]
        gym = ["{}"]  # "gym"
        [tool.isort]
        known_third_party = ["gym"]
    """.rstrip(" ")
    before = template.format("gym>=0.10", "numpy<1.24", "gym[box2d]")
    raises(
        "pyproject.toml",
        before,
        template.format("gymnasium>=1.4", "numpy>=2.2,<2.7", "gymnasium[box2d]>=1.4"),
        OLD_CODE,
    )


def test_poetry(raises):
    template = """
        [tool.poetry.dependencies]
        {} = {{ version = "{}", extras = [{}], optional = true }}  # envs
        "numpy" = '{}'
        [tool.poetry.extras]
        games = ["{}"]
        [tool.poetry.scripts]
        gym = "app:main"
    """.rstrip(" ")
    before = template.format("gym", "^0.21", '"atari", "accept-rom-license"', "^1.19", "gym")
    raises(
        "pyproject.toml",
        before,
        template.format("gymnasium", "==1.4.*", '"atari"', ">=2.2,<2.7", "gymnasium"),
        OLD_CODE,
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("gym={version='^0.21',extras=['box2d']}", "gymnasium={version='==1.4.*',extras=['box2d']}"),
        ('gym = { "extras" = ["robotics"], "version" = "*" }', 'gymnasium = { "extras" = [], "version" = ">=1.4" }'),
        (
            'gym = {version = "*", source = "a", extras = ["nomujoco"]}\ngymnasium = { source = "a", version = "*" }',
            'gymnasium = { source = "a", version = "*", extras = ["box2d", "classic-control", "other", "toy-text"] }',
        ),
    ],
)
def test_a_table_keeps_its_style(raises, before, after):
    template = "[tool.poetry.dependencies]\n{}  # envs\n"
    raises("pyproject.toml", template.format(before), template.format(after), OLD_CODE)


def test_a_conda_file_in_windows_1252(project):
    text = "# 5 € …\ndependencies:\n- numpy{}\n"
    project.migrate({**CODE, "environment.yml": text.format("=1.19").encode("cp1252")})
    assert (project.root / "environment.yml").read_bytes() == text.format(">=2.2,<2.7").encode("cp1252")


def test_pipfile(raises):
    raises("Pipfile", '[packages]\ngym = "*"\n', '[packages]\ngymnasium = ">=1.4"\n')


def test_setup_script(raises):
    template = '''
        import numpy
        from setuptools import setup
        gym = ["{}"]
        TESTS = """
            {}
        """
        setup(name="gym", keywords="gym", install_requires=gym, tests_require=TESTS)
    '''.rstrip(" ")
    raises("setup.py", template.format("gym", "numpy<2"), template.format("gymnasium>=1.4", "numpy>=2.2,<2.7"))


def test_a_setup_script_that_another_rule_rewrites_too(raises):
    before = "from typing import List\nNEEDS: List[str] = ['gym']\nsetup(install_requires=NEEDS)\n"
    project = raises("setup.py", before, "NEEDS: list[str] = ['gymnasium>=1.4']\nsetup(install_requires=NEEDS)\n")
    assert [finding.line for finding in project.report.findings if finding.rule == "pins"] == [2]
    assert [(change.path, change.before) for change in project.report.changes] == [("setup.py", before.encode())]


def test_setup_cfg(raises):
    template = "[metadata]\nkeywords =\n  gym\n[options]\ntests_require = {}; six\ninstall_requires =\n  {}  # why\n"
    raises("setup.cfg", template.format("gym", "numpy<2"), template.format("gymnasium>=1.4", "numpy>=2.2,<2.7"))


def test_conda(raises):
    template = "name: gym\nchannels: [conda-forge]\ndependencies:\n  - {}\n  - {}\n  - {}\n  - pip:\n    - {}\n"
    before = template.format(
        "python=3.7.4=h265db76_1", "gym 0.21.* py37*", "numpy=1.19.2=py37h54aff64_0", "gym[atari]==0.21"
    )
    after = template.format("python=3.10", "gymnasium=1.4", "numpy>=2.2,<2.7", "gymnasium[atari]==1.4.*")
    raises("environment.yml", before, after)


@pytest.mark.parametrize("entry", ["gym=0.21", "powerai::gym=0.21"])
def test_conda_gets_a_channel_that_has_gymnasium(raises, entry):
    raises("environment.yml", f"dependencies:\n- {entry}\n", "dependencies:\n- conda-forge::gymnasium=1.4\n")


def test_includes_and_the_files_of_subfolders(project):
    project.write({"requirements.txt": "-r deps/base.txt\n", "deps/base.txt": "gym\n"})
    project.migrate({**CODE, "demo/main.py": "", "demo/requirements.txt": "gym\n"})
    assert project.read("deps/base.txt") == project.read("demo/requirements.txt") == "gymnasium>=1.4\n"
    assert (len(project.report.changes), project.report.files) == (2, 4)


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("requirements.txt", "six\ngym==0.21.0 \\\n    --hash=sha256:0123\n", 2),
        ("requirements.txt", "six\ngym @ git+https://example.org/gym@main\n", 2),
        ("requirements.txt", "-e git+https://example.org/fork.git#egg=gym\n", 1),
        ("requirements.txt", "./wheels/numpy-1.19.5-cp38-none-any.whl\n", 1),
        ("setup.py", "V = '0.21'\nsetup(install_requires=[f'gym=={V}'])\n", 2),
        ("setup.py", "V = '==0.21'\nsetup(install_requires=['gym' + V])\n", 2),
        ("pyproject.toml", '[tool.poetry.dependencies]\ngym = {git = "https://example.org/a"}\n', 2),
        ("environment.yml", "dependencies: [numpy=1.19, six]\n", 1),
    ],
)
def test_what_needs_a_person(raises, name, text, line):
    assert raises(name, text, text).left == [(line, "pins", "manual")]


def test_so_does_a_gym_that_cannot_be_merged_into_gymnasium(project):
    project.write(
        {**OLD_CODE, "Pipfile": '[packages]\ngym = "*"\ngymnasium = {version = "*", os_name = "== \'nt\'"}\n'}
    )
    assert [(each.line, each.rule, each.kind) for each in migrate(".").remaining] == [(2, "pins", "manual")]


COMPILED = "# This file was autogenerated by uv via the following command:\n#    uv pip compile a.in -o b.txt\n"


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("uv.lock", '[[package]]\nname = "gym"\nversion = "0.21.0"\n', "uv lock"),
        ("poetry.lock", '[[package]]\nname = "gym"\nversion = "0.21.0"\n', "poetry lock"),
        ("Pipfile.lock", '{"default": {"gym": {"version": "==0.21.0"}}}', "pipenv lock"),
        (
            "requirements.txt",
            "#\n# This file is autogenerated by pip-compile\n#\ngym==0.21.0\n",
            "pip-compile --upgrade",
        ),
        ("requirements.txt", f"{COMPILED}gym==0.21.0\n", "uv pip compile a.in -o b.txt --upgrade"),
    ],
)
def test_a_lock_file_is_reported_with_the_command_that_renews_it(raises, name, text, command):
    [finding] = raises(name, text, text, OLD_CODE).report.remaining
    assert finding.message == f"{name} locks an old gym; renew it with `{command}`"


def test_a_lock_that_still_fits_gets_only_a_note(raises):
    text = '[[package]]\nname = "numpy"\nversion = "1.26.4"\n'
    report = raises("uv.lock", text, text).report
    assert (report.findings, report.notes) == ((), ("uv.lock locks an old numpy; renew it with `uv lock`.",))


def test_an_extra_that_is_gone_is_named(raises):
    [gym] = raises("requirements.txt", "gym[robotics]\n", "gymnasium>=1.4\n").report.findings
    assert gym.differs and "gymnasium-robotics" in gym.message


def test_a_file_that_cannot_be_saved_again_is_left(project):
    project.leaves({**CODE, "requirements.txt": "gym\nsix".encode("utf-16")[:-1]})
    [note] = project.report.notes
    assert note.startswith("requirements.txt was not read for pins")


GYMNASIUM, NUMPY = Target("gymnasium", Version("1.4"), Version("1.4")), Target("numpy", Version("2.4"), Version("2.2"))
TARGETS = {"gym": GYMNASIUM, "gymnasium": GYMNASIUM, "numpy": NUMPY}
PIECES = ["gym", "gymnasium", "numpy", "[atari]", "==0.21", "<2", "=1.1", "\n", "\r\n", "\n  - ", *" ;,#\"'\\[]{}="]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
@pytest.mark.parametrize(
    ("reader", "template"),
    [
        (formats.read_requirements, "{}"),
        (formats.read_conda_environment, "dependencies:\n  - gym{}"),
        (formats.read_setup_cfg, "[options]\ninstall_requires = gym{}"),
        (formats.read_setup_script, "setup(install_requires=['gym{}'])"),
        (formats.read_pyproject, "[project]\ndependencies = ['gym{}']"),
    ],
)
def test_any_text_is_settled_by_one_run(reader, template, text):
    def raised(data):
        return DependencyFile(Path("file"), data, reader, Version("3.10")).raised(PinSet(TARGETS))[1] or data

    once = raised(template.format(text).encode())
    assert raised(once) == once
