import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from rl_migrate.compat.pins.syntax import parse_conda, parse_pip, poetry_specifier


@pytest.mark.parametrize(
    ("text", "package", "specifier"),
    [
        ("Gym[atari, box2d] == 0.21.0 ; python_version < '3.10'", "gym", "==0.21.0"),
        ("stable_baselines3 (>=1.0,<2)", "stable-baselines3", ">=1.0,<2"),
        ("torch==1.13.1+cu117", "torch", "==1.13.1"),
        ("gym===0.21.0", "gym", "==0.21.0"),
        ("gym>=0.9.*", "gym", ">=0.9"),
        ("gym>=0.9<0.22", "gym", ">=0.9,<0.22"),
        ("gym==0.21.*", "gym", "==0.21.*"),
        ("torchrl==0.0.2a", "torchrl", "==0.0.2a0"),
        ("gym=0.21.0=pypi_0", "gym", "==0.21.0"),
        ("torchrl @ git+https://example.org/pytorch/rl.git@v0.3.1", "torchrl", "==0.3.1"),
        ("git+https://example.org/pytorch/rl@v0.3.1", "torchrl", "==0.3.1"),
        ("git+ssh://git@example.org/a/fork.git@0.21.0#egg=gym[atari]", "gym", "==0.21.0"),
        ("https://example.org/openai/gym/archive/refs/tags/v0.21.0.zip", "gym", "==0.21.0"),
        ("https://example.org/torch-1.13.1%2Bcu117-cp39-cp39-linux_x86_64.whl", "torch", "==1.13.1"),
        ("./vendor/gym-0.21.0.tar.gz", "gym", "==0.21.0"),
    ],
)
def test_pip(text, package, specifier):
    assert parse_pip(text) == (package, SpecifierSet(specifier))


@pytest.mark.parametrize(
    "text",
    [
        "gym",
        "gym[atari]",
        "gym==latest",
        "gym=={version}",
        "gym @ git+https://example.org/gym@main",
        "git+https://example.org/gym@1234567#egg=gym",
        "git+https://example.org/openai/gym.git@main",
        "gym @ file:///build/gym_1634/work",
    ],
)
def test_pip_without_a_version(text):
    assert parse_pip(text) == ("gym", SpecifierSet())


@pytest.mark.parametrize("text", ["", ".[dev]", "gym is needed", "./vendor/gym"])
def test_not_a_requirement(text):
    assert parse_pip(text) is None


@pytest.mark.parametrize(
    ("text", "package", "specifier"),
    [
        ("gym=0.21", "gym", "==0.21.*"),
        ("gym==0.21", "gym", "==0.21"),
        ("conda-forge::gym=0.21.0=py39h1234_2", "gym", "==0.21.0"),
        ("gym 0.21.* py39*", "gym", "==0.21.*"),
        ("gym >=0.19, <0.22", "gym", ">=0.19,<0.22"),
        ("gym=0.19|0.21", "gym", ">=0.19,<0.22"),
        ("pytorch=1.13.1=py3.9_cuda11.7_0", "torch", "==1.13.1"),
    ],
)
def test_conda(text, package, specifier):
    assert parse_conda(text) == (package, SpecifierSet(specifier))


@pytest.mark.parametrize(
    ("text", "specifier"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.21.0", ">=0.21.0,<0.22"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0.0", ">=0.0,<0.1"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("~=1.2", "~=1.2"),
        ("0.21.0", "==0.21.0"),
        (">= 3.8 < 3.11", ">=3.8,<3.11"),
        ("~2.7 || ^3.6", ">=2.7,<4"),
        ("0.19.0 || >=0.21", ">=0.19.0"),
        ("*", ""),
    ],
)
def test_poetry(text, specifier):
    assert poetry_specifier(text) == SpecifierSet(specifier)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["gym", "0", "1.2", "==", ">=", "~=", "!=", *".*^~=<|,+!-@/ a"])).map("".join))
def test_any_text_gives_a_usable_specifier_or_none(text):
    specifiers = [poetry_specifier(text), *(found[1] for found in (parse_pip(text), parse_conda(text)) if found)]
    assert all(SpecifierSet(str(specifier)) == specifier for specifier in specifiers)
