"""`implement_for` on packages that the tests install themselves, so that any version can be had."""

import copy
import functools
import importlib
import inspect
import pickle
import random
import sys
import threading
import types

import pytest
import pyvers

from rl_migrate.compat import UnsupportedVersionError, has_version, implement_for, installed_version, require_version


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a real package on the path: `declared` is its `__version__`, `recorded` that of its metadata."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def install(declared, name="lib", recorded=None, distribution=None):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("" if declared is ... else f"__version__ = {declared!r}")
        if recorded:
            info = tmp_path / f"{(distribution or name).replace('-', '_')}-{recorded}.dist-info"
            info.mkdir()
            (info / "METADATA").write_text(f"Name: {distribution or name}\nVersion: {recorded}\n")
        importlib.invalidate_caches()
        monkeypatch.delitem(sys.modules, name, raising=False)
        names.append(name)

    yield install
    for name in names:
        sys.modules.pop(name, None)


@implement_for("packaging", None, "1")
def stacked(x):
    return "old"


@implement_for("packaging", "1")
def stacked(x):  # noqa: F811
    return "new", x


@implement_for("packaging", "9999")
def stacked(x):  # noqa: F811
    return "future"


class Holder:
    @implement_for("packaging")
    def method(self):
        return "method"


@pytest.mark.parametrize(
    ("version", "low", "high", "fits"),
    [
        ("2.0", "2.0.0", None, True),
        ("2.0.0", None, "2.0", False),
        ("2.0", None, "2.0.0", False),
        ("0.10.0", "0.9", "0.11", True),
        ("2.1+cu118", "2.1.5", None, False),
        ("2.13.0+cpu", "2.13", "2.14", True),
        ("2.8.0a0+git1234", "2.8", None, True),
        ("2.8.0.dev20250601+cpu", None, "2.8", False),
        ("2.0.0.post4", "2.0", "2.0.1", True),
        ("1.0.0", "1.0.0rc1", None, True),
        ("1.0.0a1", "1.0.0rc1", None, False),
        ("1.0.0rc1", None, "1.0.0rc2", True),
        ("0.0.2a0", "0.0.2", "0.0.3", True),
        ("1!0.1", "5", None, True),
        ("2025.8.8", "2025.1", "2026", True),
    ],
)
def test_ranges(install, version, low, high, fits):
    install(version)
    assert has_version("lib", low, high) is fits


def test_it_agrees_with_pyvers_on_versions_of_equal_length():
    rng = random.Random(0)
    for _ in range(300):
        version, low, high = (tuple(rng.choice([0, 1, 9, 10]) for _ in range(3)) for _ in range(3))
        if low < high:
            texts = [".".join(map(str, each)) for each in (version, low, high)]
            module = types.SimpleNamespace(__version__=texts[0], __name__="lib")
            assert has_version(lambda module=module: module, *texts[1:]) == pyvers.implement_for.check_version(*texts)
            assert has_version(lambda module=module: module, *texts[1:]) == (low <= version < high)


@pytest.mark.parametrize("declared", [None, "unknown", ...])
@pytest.mark.parametrize("imported", [False, True])
def test_metadata_stands_in_for_a_version_that_the_package_does_not_state(install, declared, imported):
    install(declared, recorded="0.1.1")
    if imported:
        importlib.import_module("lib")
    assert str(installed_version("lib")) == "0.1.1"
    assert ("lib" in sys.modules) == imported


def test_a_copy_without_metadata_is_not_taken_for_the_one_it_hides(install):
    install("0.3", name="pluggy")
    assert str(installed_version("pluggy")) == "0.3"


def test_a_dated_nightly_of_torchrl_counts_as_the_release_before_it(install):
    install(None, name="torchrl", recorded="2025.8.8", distribution="torchrl-nightly")
    assert str(installed_version("torchrl")) == "2025.8.8"
    assert has_version("torchrl", "0.9", "0.10")


def test_an_empty_folder_is_not_a_package(install, tmp_path):
    (tmp_path / "leftover").mkdir()
    assert (installed_version("leftover"), has_version("leftover")) == (None, False)


def test_the_stacked_form_and_a_held_reference():
    held = stacked
    assert [held(1), held(x=2), stacked(3)] == [("new", 1), ("new", 2), ("new", 3)]
    assert held is stacked


def test_register_before_and_after_the_first_call(install):
    install("2.1")

    @implement_for("lib")
    def f():
        """The docs."""
        return "any"

    assert f() == "any"

    @f.register(from_version="2")
    def _(x=1):
        return "two", x

    @f.register(to_version="2")
    @f.register(package="absent")
    def _():
        return "one"

    assert [f(), f(5), f.__name__, f.__doc__] == [("two", 1), ("two", 5), "f", "The docs."]


def test_two_decorators_on_one_definition(install):
    install("2.1")

    @implement_for("lib")
    def f():
        return "fallback"

    @implement_for("absent")
    @implement_for("lib", "2")
    def f():  # noqa: F811
        return "either"

    assert f() == "either"


def test_nothing_is_imported_or_chosen_before_the_first_call(install):
    @implement_for("lib", "1")
    def f():
        return 1

    with pytest.raises(ModuleNotFoundError, match="lib is not installed"):
        f()
    install("1.0")
    assert "lib" not in sys.modules
    assert f() == 1


def test_the_error_names_the_package_the_version_and_the_ranges(install):
    install("0.24.1")

    @implement_for("lib", None, "0.22")
    def f(): ...

    @implement_for("lib", "0.26", "1")
    def f(): ...  # noqa: F811

    f.register(package="absent")(print)
    message = (
        r"\.f has no .*: lib 0\.24\.1 is installed and absent is not installed\. .* lib<0\.22; lib>=0\.26,<1; absent$"
    )
    with pytest.raises(UnsupportedVersionError, match=message):
        f()
    with pytest.raises(ImportError, match=r"^Thing needs lib>=1, but lib 0\.24\.1 is installed$"):
        require_version("lib", "1", feature="Thing")


def test_a_package_with_no_version_at_all_fits_only_an_open_range(install):
    install(...)
    assert implement_for("lib")(lambda: 1)() == 1
    with pytest.raises(UnsupportedVersionError, match="the installed lib does not state its version"):
        implement_for("lib", "1")(lambda: 1)()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("lib", 0.10), TypeError, "a string"),
        (("lib", ">=1"), ValueError, "not a version"),
        (("lib", "2", "2.0"), ValueError, "no release"),
        ((lambda x: x,), TypeError, "package's name first"),
        ((pytest,), TypeError, "package's name first"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        implement_for(*arguments)


@pytest.mark.parametrize("kind", [staticmethod, classmethod, property, functools.cached_property, functools.cache])
@pytest.mark.parametrize("outside", [True, False])
def test_under_and_over_other_decorators(kind, outside):
    def decorator(*bounds):  # Also shows that a helper may stand between the definition and implement_for.
        dispatch = implement_for("packaging", *bounds)
        return lambda f: kind(dispatch(f)) if outside or kind is functools.cached_property else dispatch(kind(f))

    class Owner:
        @decorator("1")
        def f(*args):
            return args

        @decorator(None, "1")
        def f(*args):  # noqa: F811
            return "old"

    class Child(Owner): ...

    for owner in (Owner(), Child(), Owner()):
        value = owner.f if kind in (property, functools.cached_property) else owner.f()
        assert value == {staticmethod: (), classmethod: (type(owner),)}.get(kind, (owner,))


def test_pyvers_options_setters_and_private_names():
    class Owner:
        @implement_for("packaging", None, "1", class_method=True, compilable=True)
        def made(cls): ...

        @made.register("1")
        def _(cls):
            return cls

        @implement_for("packaging", "1")
        def __hidden(self):
            return "hidden"

        @implement_for("packaging", None, "1")
        def __hidden(self): ...

        @property
        @implement_for("packaging")
        def value(self):
            return self.stored, self.__hidden()

        @value.setter
        @implement_for("packaging", "1")
        def value(self, new):
            self.stored = new

        @value.setter
        @implement_for("packaging", None, "1")
        def value(self, new): ...

    owner = Owner()
    owner.value = 3
    assert (Owner.made(), Owner.made(), owner.value) == (Owner, Owner, (3, "hidden"))


def test_equal_names_in_different_scopes_stay_apart():
    class Outer:
        @implement_for("packaging")
        def f(self):
            return "outer"

        class Inner:
            @implement_for("packaging")
            def f(self):
                return "inner"

    def factory(value, fits=True):
        if fits:

            @implement_for("packaging", "1")
            def closure():
                return value

        @implement_for("packaging", None, "1")
        def closure(): ...

        return closure

    made = [factory(1), factory(2), factory(3, fits=False)]
    assert [Outer.Inner().f(), Outer().f(), made[0](), made[1](), made[0]()] == ["inner", "outer", 1, 2, 1]
    assert "closure" not in globals()
    with pytest.raises(UnsupportedVersionError):
        made[2]()


@pytest.mark.parametrize(
    "parameters",
    ["", "a, b=2", "a, /, b=2, *, c=3", "*a, c=3", "a=1, /, **c", "a, *b, c, **d", "*, c", "self, args=0, kwargs=1"],
)
def test_every_call_gives_what_the_plain_function_gives(parameters):
    plain = eval(f"lambda {parameters}: dict(locals())")
    dispatched = implement_for("packaging")(plain)
    assert inspect.signature(dispatched) == inspect.signature(plain)

    def outcome(function, args, kwargs):
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            return str(error)

    for count in range(4):
        for kwargs in ({}, {"a": 7}, {"b": 8}, {"c": 9}, {"b": 8, "c": 9, "z": 0}):
            assert outcome(dispatched, range(count), kwargs) == outcome(plain, range(count), kwargs)


def test_threads_that_make_the_first_call_together():
    functions = [implement_for("packaging", "1")(lambda x, y=at: x + y) for at in range(200)]
    barrier, results, interval = threading.Barrier(4), [], sys.getswitchinterval()

    def work():
        barrier.wait()
        results.append([sum(function(1) for _ in range(5)) for function in functions])

    threads = [threading.Thread(target=work) for _ in range(4)]
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert results == [[5 * (at + 1) for at in range(200)]] * 4


def test_it_pickles_by_name_and_so_does_its_error():
    assert pickle.loads(pickle.dumps(stacked)) is copy.deepcopy(stacked) is stacked
    assert pickle.loads(pickle.dumps(Holder().method))() == "method"
    assert str(pickle.loads(pickle.dumps(UnsupportedVersionError("why", name="lib")))) == "why"


def test_pyvers_registries_which_torchrl_shares_are_left_alone():
    before = len(pyvers.implement_for._setters), len(pyvers.implement_for._lazy_impl)
    assert implement_for("packaging", "1")(lambda: 1)() == 1
    assert (len(pyvers.implement_for._setters), len(pyvers.implement_for._lazy_impl)) == before


@pytest.mark.stack
def test_cloudpickle_carries_a_closure_before_and_after_its_first_call():
    cloudpickle = pytest.importorskip("cloudpickle")
    function = implement_for("packaging", "1")(lambda x, y=2: x + y)
    for _ in range(2):
        twin = pickle.loads(cloudpickle.dumps(function))
        assert [twin(1), twin(1, 5), function(1)] == [3, 6, 3]


@pytest.mark.stack
@pytest.mark.parametrize("name", ["torch", "torchrl", "tensordict", "gym", "gymnasium"])
def test_the_real_libraries_have_the_version_that_pip_installed(name):
    pytest.importorskip(name)
    from importlib.metadata import version

    recorded = version(name).partition("+")[0]
    assert installed_version(name).release == type(installed_version(name))(recorded).release
    assert has_version(name, recorded.partition(".post")[0])
