"""What is known to go wrong between releases, and the cure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from rl_migrate.cli.stack import Stack
from rl_migrate.compat.catalogue import companions, releases
from rl_migrate.compat.catalogue.stack import EXTENSION_LOADS_ON


class Problem(NamedTuple):
    what: str
    cure: str


class _BadPair(NamedTuple):
    first: str
    second: str
    effect: str
    cure: str


_OLD_NUMPY = 'pip install "numpy<2"'
_TO_GYMNASIUM = f"{_OLD_NUMPY}, or move the code to gymnasium with `rl-migrate PATH`"
_BAD_PAIRS = (
    _BadPair("gym>=0.25", "numpy>=2", "the first step of an env from gym.make fails on np.bool8", _TO_GYMNASIUM),
    _BadPair("gym<0.25", "numpy>=2", "envs that use np.float_, such as Acrobot, fail", _TO_GYMNASIUM),
    _BadPair(
        "gymnasium<1",
        "numpy>=2",
        "envs that use np.float_, such as Acrobot, fail",
        f'pip install "gymnasium>=1.1", or {_OLD_NUMPY}',
    ),
    _BadPair("torchrl>=0.8", "gymnasium==1.0.*", "GymEnv refuses this gymnasium", 'pip install "gymnasium>=1.1"'),
    _BadPair(
        "torchrl>=0.6,<0.8",
        "gymnasium>=1",
        "GymEnv refuses this gymnasium",
        'pip install "gymnasium<1", or move to torchrl 0.8 or later',
    ),
    _BadPair(
        "torchrl<0.6",
        "gymnasium>=1",
        "this TorchRL expects vector envs to reset in the step that ends an episode, which they no longer do",
        'pip install "gymnasium<1", or move to torchrl 0.8 or later',
    ),
)


def problems(stack: Stack) -> list[Problem]:
    return [*_failures(stack), *_unmet_requirements(stack), *_bad_pairs(stack)]


def _failures(stack: Stack) -> Iterator[Problem]:
    seen = set()
    for name, found in stack.items():
        if found.import_error and found.import_error not in seen:  # Those that import a broken library repeat it.
            seen.add(found.import_error)
            what = f"{_named(stack, name)} cannot be imported: {found.import_error}"
            yield Problem(what, _cure_for_import(name, found.import_error))
    if "torch" in stack and (error := stack["torch"].native_error):
        cure = (
            f'{_OLD_NUMPY}, or "torch>=2.3"' if _has(stack, "numpy>=2") else "install torch and numpy again, together"
        )
        yield Problem(f"{_named(stack, 'torch')} cannot pass tensors to {_named(stack, 'numpy')}: {error}", cure)
    if "torchrl" in stack and (error := stack["torchrl"].native_error):
        yield Problem(
            f"the C++ extension of {_named(stack, 'torchrl')} does not load with {_named(stack, 'torch')}, "
            f"so prioritized replay buffers fail: {error}",
            f"{_install_fitting_torch(stack)}, or build TorchRL from source against your torch",
        )


def _install_fitting_torch(stack: Stack) -> str:
    torchrl = stack["torchrl"]
    built_for = ".".join((torchrl.built_for or "").split(".")[:2])
    if not built_for[:1].isdigit():
        built_for = next((torch for name, torch in EXTENSION_LOADS_ON.items() if _has(stack, f"torchrl=={name}")), "")
    if not built_for:
        return "install the torch that was newest when this TorchRL came out"
    # The same release from another source, such as conda-forge, may be built for another C++ ABI.
    source = " from PyPI" if _has(stack, f"torch=={built_for}.*") else ""
    return f'pip install{" --force-reinstall" if source else ""} "torch=={built_for}.*"{source}'


def _cure_for_import(name: str, error: str) -> str:
    if "'pkg_resources'" in error or "'distutils'" in error:
        return 'pip install "setuptools<70"'
    if "ForkingPickler" in error:
        return "this release is too old for the installed torch: upgrade tensordict and torchrl, or install torch 2.4"
    if error.startswith("ModuleNotFoundError"):
        return f"install the missing module; `pip install {name}` brings those that {name} declares"
    return f'`python -c "import {name}"` shows the whole error; install {name} again, at a release that fits the others'


def _unmet_requirements(stack: Stack) -> Iterator[Problem]:
    unmet = set()
    for name, found in stack.items():
        for text in found.requires:
            try:
                needed = Requirement(text)
            except InvalidRequirement:
                continue
            environment = {"extra": "", "python_full_version": stack["python"].version or ""}
            environment["python_version"] = environment["python_full_version"].rpartition(".")[0]
            other = stack.get(needed.name)
            if other is None or other.release is None or (needed.marker and not needed.marker.evaluate(environment)):
                continue
            if not any(
                needed.specifier.contains(each, prereleases=True) for each in (other.release, other.version or "")
            ):
                unmet.add((name, needed.name))
                wanted = f"{needed.name}{needed.specifier}"
                what = f"{_named(stack, name)} requires {wanted}, but {_named(stack, needed.name)} is installed"
                yield Problem(what, f'pip install "{wanted}"')
    if ("torchrl", "tensordict") not in unmet:
        yield from _mismatched_tensordict(stack)


def _mismatched_tensordict(stack: Stack) -> Iterator[Problem]:
    """Early releases of TorchRL set no upper bound, so pip gives them a tensordict that is far too new."""
    torchrl, tensordict = (stack[name].release if name in stack else None for name in ("torchrl", "tensordict"))
    if torchrl is None or tensordict is None or torchrl.release[:2] > releases("torchrl")[-1].release[:2]:
        return
    fitting = companions("torchrl", torchrl)
    if fitting and tensordict.release[:2] not in {each.release[:2] for each in fitting}:
        what = (
            f"{_named(stack, 'torchrl')} was released with tensordict {fitting[-1]}, not {stack['tensordict'].version}"
        )
        yield Problem(what, f"pip install tensordict=={fitting[-1]}")


def _bad_pairs(stack: Stack) -> Iterator[Problem]:
    for pair in _BAD_PAIRS:
        if _has(stack, pair.first) and _has(stack, pair.second):
            first, second = (_named(stack, Requirement(each).name) for each in (pair.first, pair.second))
            yield Problem(f"{first} with {second}: {pair.effect}", pair.cure)


def _has(stack: Stack, requirement: str) -> bool:
    wanted = Requirement(requirement)
    release = stack[wanted.name].release if wanted.name in stack else None
    return release is not None and release in wanted.specifier


def _named(stack: Stack, name: str) -> str:
    return f"{name} {stack[name].version}" if name in stack and stack[name].version else name
