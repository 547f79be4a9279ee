"""The utilities that stay TorchRL's own."""

import re

import pytest

from rl_migrate import compat
from rl_migrate.compat import has_version
from rl_migrate.compat.utils.passthrough import FIRST_RELEASE

pytestmark = pytest.mark.stack
pytest.importorskip("torchrl")
MENDED = {
    "accept_remote_rref_udf_invocation": (type("A", (), {}),),
    "as_remote": (int,),
    "merge_ray_runtime_env": ({},),
}


def needs(name):
    return pytest.mark.skipif(not has_version("torchrl", FIRST_RELEASE[name]), reason=f"no {name} in this TorchRL")


@pytest.mark.parametrize("name", FIRST_RELEASE)
def test_it_is_torchrls_or_names_the_release_needed(name, request):
    theirs = vars(pytest.importorskip("torchrl._utils")) if has_version("torchrl", "0.0.3") else {}
    found = [theirs[each] for each in (name, f"_{name}") if each in theirs]
    assert bool(found) == has_version("torchrl", FIRST_RELEASE[name])
    if not found:
        request.applymarker(pytest.mark.refusal)
        with pytest.raises(
            ImportError, match=rf"{name} needs torchrl>={re.escape(FIRST_RELEASE[name])}, but torchrl 0"
        ):
            getattr(compat, name)(*MENDED.get(name, ()))
    elif name not in MENDED:
        assert getattr(compat, name) is found[0]


@needs("accept_remote_rref_udf_invocation")
def test_rref_decorator_leaves_static_and_class_methods_working():
    @compat.accept_remote_rref_udf_invocation
    class Buffer:
        def size(self, extra):
            return extra

        @staticmethod
        def double(x):
            return 2 * x

        @classmethod
        def made(cls):
            return cls

    assert (Buffer().size(1), Buffer().double(2), Buffer().made()) == (1, 4, Buffer)
    assert hasattr(Buffer.size, "__wrapped__")


@needs("merge_ray_runtime_env")
@pytest.mark.parametrize("excludes", [["data/"], ("data/",), "data/"])
def test_excludes_of_any_kind(excludes):
    config = {"runtime_env": {"excludes": excludes}}
    assert compat.merge_ray_runtime_env(config) is config
    assert set(config["runtime_env"]["excludes"]) == {"data/", *compat.get_ray_default_runtime_env()["excludes"]}


@needs("as_remote")
@pytest.mark.skipif(has_version("ray"), reason="Ray is installed")
def test_as_remote_gets_as_far_as_ray_called_either_way():
    class Actor:
        as_remote = compat.as_remote

    for call in (Actor.as_remote, lambda: compat.as_remote(Actor, {"num_cpus": 1})):
        with pytest.raises(ModuleNotFoundError, match="'ray'"):
            call()
