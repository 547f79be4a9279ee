from textwrap import dedent

import pytest

from rl_migrate.compat.pins.reading import read_pins


@pytest.fixture
def read(tmp_path):
    def read(files, root="", starts=()):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return read_pins(tmp_path / root, [tmp_path / start for start in starts])

    return read


def shown(pins):
    return [f"{pin.file.name}:{pin.line} {pin.package}{pin.specifier}" for pin in pins]


def test_requirements_with_options_continuations_and_includes(read):
    pins = read(
        {
            "Requirements.TXT": """\
                # gym==0.9
                --extra-index-url https://example.org/whl/torch-1.0.zip
                Gym[atari]==0.21.0 \\
                    --hash=sha256:00 \\
                    --hash=sha256:11
                -r deps/more.pip  # the rest
                -e git+https://example.org/tensordict@v0.5.0#egg=tensordict
                numpy
            """,
            "deps/more.pip": "--constraint='my limits.txt'\n-r ../Requirements.TXT\n",
            "deps/my limits.txt": "torch<2\t# why",
        }
    )
    assert shown(pins.pins) == [
        "Requirements.TXT:3 gym==0.21.0",
        "my limits.txt:1 torch<2",
        "Requirements.TXT:7 tensordict==0.5.0",
    ]
    assert pins.problems == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_requirements_however_saved(read, encoding, end):
    pins = read({"requirements/base.in": f"gym==0.21 # café{end}torch==1.9{end}".encode(encoding)})
    assert shown(pins.pins) == ["base.in:1 gym==0.21", "base.in:2 torch==1.9"]


def test_pyproject(read):
    pyproject = """\
        [project]
        requires-python = ">=3.9"
        # gym>=0.21 is needed
        dependencies = ["safety-gym>=0.21",
            "gym>=0.21"]
        optional-dependencies.rl = ['torchrl==0.5; python_version > "3"']
        [dependency-groups]
        dev = [{include-group = "test"}, "torch<2"]
        [tool.setuptools.dynamic]
        dependencies = {file = ["deps.txt"]}
    """
    pins = read({"pyproject.toml": pyproject, "deps.txt": "numpy<2"})
    assert shown([pins.python, *pins.pins]) == [
        "pyproject.toml:2 python>=3.9",
        "pyproject.toml:4 safety-gym>=0.21",
        "pyproject.toml:5 gym>=0.21",
        "pyproject.toml:8 torch<2",
        "deps.txt:1 numpy<2",
    ]


def test_poetry(read):
    pyproject = """\
        [tool.poetry.dependencies]
        python = "^3.8"
        gym = {version = "~0.21", extras = ["atari"]}
        torchrl = {git = "https://example.org/rl", tag = "v0.3.0"}
        numpy = "*"
        [tool.poetry.group.dev.dependencies]
        torch = [{version = "1.9.0", python = "<3.10"}, {path = "../torch"}]
    """
    pins = read({"pyproject.toml": pyproject})
    assert shown([pins.python, *pins.pins]) == [
        "pyproject.toml:2 python<4,>=3.8",
        "pyproject.toml:3 gym<0.22,>=0.21",
        "pyproject.toml:4 torchrl==0.3.0",
        "pyproject.toml:7 torch==1.9.0",
    ]


def test_setup_script_is_read_and_not_run(read):
    script = """\
        raise SystemExit("never run")
        from setuptools import setup
        GYM = "0.21.0"
        UNUSED = ["ray==1.0"]
        base = [f"gym=={GYM}", "scipy>=1." + minor()]
        base += ["torch>=" + "1.9"]
        base = base + [line.strip() for line in open("deps.txt")]
        extras = {"rl": ["torchrl==0.5"]}
        extras["rl"].append("tensordict==0.5")
        def tests():
            return ["pytest<8"]
        options = {"tests_require": tests()}
        setup(install_requires=base, extras_require=extras, python_requires=">=3.7", **options)
    """
    pins = read({"setup.py": script, "deps.txt": "numpy<2"})
    assert shown([pins.python, *pins.pins]) == [
        "setup.py:13 python>=3.7",
        "setup.py:5 gym==0.21.0",
        "setup.py:6 torch>=1.9",
        "deps.txt:1 numpy<2",
        "setup.py:11 pytest<8",
    ]
    assert {"torchrl", "tensordict"} <= pins.required


def test_setup_cfg(read):
    config = """\
        [options]
        python_requires = >=3.8
        install-requires =
            gym==0.21  # 100% needed
            torch>=1.9; python_version < "3.11"
        [options.extras_require]
        rl = torchrl==0.5; tensordict==0.5
    """
    pins = read({"setup.cfg": config})
    assert shown([pins.python, *pins.pins]) == [
        "setup.cfg:2 python>=3.8",
        "setup.cfg:4 gym==0.21",
        "setup.cfg:5 torch>=1.9",
    ]
    assert {"torchrl", "tensordict"} <= pins.required


def test_conda_environments_in_a_folder_of_their_own(read):
    files = {
        "environment/linux-env.yml": "dependencies:\n- numpy=1.11.3\n",
        "docs/env.yml": "dependencies:\n- gym=0.9\n",
    }
    assert [(pin.package, pin.file.name) for pin in read(files).pins] == [("numpy", "linux-env.yml")]


def test_conda_environment_sets_no_floor_for_python(read):
    environment = "dependencies:\n- python=3.8\n- pytorch=1.9\n- pip:\n  - gym==0.21\n  - -r more.txt\n"
    pins = read({"environment.yml": environment, "more.txt": "numpy<2", "env.yaml": "gravity: [9.8"})
    assert shown(pins.pins) == ["environment.yml:3 torch==1.9.*", "environment.yml:5 gym==0.21", "more.txt:1 numpy<2"]
    assert (pins.python, pins.problems) == (None, ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", '[[package]]\nname = "gym"\nversion = "0.21.0"\n[[package]]\nname = "me"'),
        ("poetry.lock", '[[package]]\nname = "Gym"\ndescription = ""\nversion = "0.21.0"'),
        ("pdm.lock", '[[package]]\nname = "gym"\nversion = "0.21.0"'),
        ("pylock.dev.toml", '[[packages]]\nname = "gym"\nversion = "0.21.0"'),
        ("Pipfile.lock", '{"default": {\n"gym": {\n"version": "==0.21.0"}}}'),
        ("Pipfile", '[packages]\ngym = "==0.21.0"\n[requires]\npython_version = "3.8"'),
    ],
)
def test_lock_files_and_pipfile(read, name, text):
    pins = read({name: text})
    assert shown(pins.pins) == [f"{name}:2 gym==0.21.0"]
    assert pins.python is None


def test_the_most_telling_pin_comes_first(read):
    files = {
        "pyproject.toml": 'project.dependencies = ["gym>=0.9"]',
        "dev-requirements.txt": "gym==0.19\ngym~=0.19.0",
        "requirements.txt": "gym==0.20",
        "uv.lock": '[[package]]\nname = "gym"\nversion = "0.21"',
        "other/requirements.txt": "gym==0.10",
    }
    pins = read(files).of("GYM")
    assert [str(pin.specifier) for pin in pins] == ["==0.21", "==0.20", "==0.19", "~=0.19.0", ">=0.9"]


def test_only_the_metadata_of_the_given_package_counts(read):
    files = {
        "site-packages/requirements.txt": "torchrl==0.9",
        "site-packages/My_Dist-1.dist-info/RECORD": "space/pkg/a.py,,",
        "site-packages/My_Dist-1.dist-info/METADATA": """\
            Requires-Python: >=3.8
            Requires-Dist: torchrl (==0.1.1) ; os_name == 'posix'
            Requires-Dist: gym==0.21 ; extra == 'rl'

            Requires-Dist: torchrl==0.2 in the description
        """,
        "site-packages/other-1.dist-info/RECORD": "space/other/a.py,,",
        "site-packages/other-1.dist-info/METADATA": "Requires-Dist: torchrl==0.8",
    }
    pins = read(files, root="site-packages", starts=["site-packages/space/pkg"])
    assert shown([pins.python, *pins.pins]) == ["METADATA:1 python>=3.8", "METADATA:2 torchrl==0.1.1"]


def test_an_unpacked_wheel_given_whole(read):
    pins = read({"a-1.dist-info/METADATA": "Requires-Dist: gym<0.22"}, starts=[""])
    assert shown(pins.pins) == ["METADATA:1 gym<0.22"]


def test_built_metadata_only_fills_gaps(read):
    pins = read(
        {
            "requirements.txt": "gym>=0.26",
            "a.egg-info/requires.txt": "gym==0.21\n\n[:os_name == 'posix']\ntorchrl==0.5\n[rl]\ntorch<2",
        }
    )
    assert shown(pins.pins) == ["requirements.txt:1 gym>=0.26", "requires.txt:4 torchrl==0.5"]


@pytest.mark.parametrize(
    ("name", "text", "culprit"),
    [
        ("pyproject.toml", "[project", "pyproject.toml"),
        ("setup.py", "print 'old'", "setup.py"),
        ("setup.py", "\0\0\0x", "setup.py"),
        ("setup.cfg", "no section", "setup.cfg"),
        ("environment.yml", "dependencies: [", "environment.yml"),
        ("Pipfile.lock", "<<<<<<< HEAD", "Pipfile.lock"),
        ("requirements-dev.txt", "-r gone.txt", "gone.txt"),
    ],
)
def test_a_broken_file_is_a_problem_and_the_others_count(read, name, text, culprit):
    pins = read({name: text, "requirements.txt": "gym==0.21"})
    assert [file.name for file, _ in pins.problems] == [culprit]
    assert shown(pins.pins) == ["requirements.txt:1 gym==0.21"]


def test_values_of_the_wrong_shape_are_passed_over(read):
    files = {"pyproject.toml": "project = 1\ntool.poetry = {group = {a = 1}, dependencies = {gym = 2}}"}
    pins = read({**files, "uv.lock": "package = [1]", "Pipfile.lock": "[]", "environment.yml": "dependencies: 3"})
    assert (pins.pins, pins.problems) == ((), ())
