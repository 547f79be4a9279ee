"""Every difference in gym's generated tables has its row."""

import pkgutil
import re

import pytest
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts, gym, gym_arguments, gym_paths, gym_tables
from rl_migrate.compat.catalogue.storage import curated

NEWEST = catalogue.releases("gymnasium")[-1]


def differences(thing):
    """The parameters that went, became necessary or got another default."""
    today = gym_arguments.signature_on(thing, NEWEST)
    new = gym.path_on(thing, NEWEST).new
    for era in facts.eras(thing, None) if today else ():
        yield from (("gone", name) for name in era.names if name not in today.names)
        renamed = {row.new for row in gym.keywords_of(new.rpartition(".")[2]).values()}
        if not era.var_keyword:
            yield from (("necessary", name) for name in today.required - era.required - renamed)
    for name, values in gym_tables.defaults(thing).items() if today else ():
        now = gym_tables.default_in(new, name, gym_tables.last_of(NEWEST))
        if now and any(value != now for _, value in values):
            yield "default", name


def has_row(callee, kind, name):
    row = gym_arguments.row_of(callee, name)
    if kind == "gone" and name in gym.keywords_of(callee):
        return True
    return not row.keys().isdisjoint(("rule", "harmless", "today" if kind == "default" else "advice"))


def test_every_change_of_a_signature_has_its_row():
    missing = set()
    for thing, _ in facts.all_callables(["gym"]):
        callee = (gym.path_on(thing, NEWEST).new or "").rpartition(".")[2]
        missing |= {(thing, *each) for each in differences(thing) if not has_row(callee, *each)}
    assert sorted(missing) == []


def all_paths():
    return [*facts.all_modules(["gym"]), *(each.path for each in facts.all_spellings(["gym"]))]


@pytest.mark.parametrize("target", catalogue.releases("gymnasium"), ids=str)
def test_every_path_that_went_has_a_successor_or_advice(target):
    earlier = (path for path in all_paths() if min(each.since for each in gym_tables.lifetimes(path)) <= target)
    changes = {path: gym.path_on(path, target) for path in earlier}
    new = {path: change.new for path, change in changes.items() if change.new and change.new.startswith("gymnasium")}
    assert {path: each for path, each in new.items() if not gym_tables.exists(each, target)} == {}
    assert [path for path, change in changes.items() if not (change.new or change.note)] == []


def test_classes_and_what_a_package_exported_have_advice_of_their_own():
    def is_public(spelling):
        owner = spelling.path.rpartition(".")[0]
        is_of_a_package = any(each.startswith(f"{owner}.") for each in modules)
        return "._" not in spelling.path and (facts.thing(spelling.thing).is_class or is_of_a_package)

    modules = facts.all_modules(["gym"])
    public = [each.path for each in facts.all_spellings(["gym"]) if each.is_exported and is_public(each)]
    public += [each for each in modules if "._" not in each]
    assert [path for path in public if gym.path_on(path, NEWEST).note.startswith(gym_paths.INTERNAL)] == []


def test_a_row_names_a_path_that_went_or_gives_its_release():
    rows = {path: row for row in curated("gym")["removed"] for path in row["paths"]} | gym.table("moved")
    lasting = [path for path in rows if not any(each.until for each in gym_tables.lifetimes(f"gym.{path}"))]
    assert [path for path in lasting if "since" not in rows[path]] == []


@pytest.mark.stack
def test_the_tables_agree_with_the_installed_gymnasium():
    gymnasium = pytest.importorskip("gymnasium")
    release, wrong = Version(gymnasium.__version__), []
    for path in all_paths() if release in gym_tables.releases_in() else pytest.skip("not read"):
        try:
            pkgutil.resolve_name(path.replace("gym", "gymnasium", 1))
        except (AttributeError, ImportError, gymnasium.error.DependencyNotInstalled):
            needs_a_package = re.search("jax|torch|array|tabular|phys2d|save_video", path, re.I)
            wrong += [path] if gym_tables.exists(path, release) and not needs_a_package else []
        else:
            wrong += [] if gym_tables.exists(path, release) else [path]
    assert wrong == []


def has_id(env_id, target):
    return any(gym_tables.last_of(target) in span for span in gym_tables.id_lifetimes().get(env_id, ()))


@pytest.mark.parametrize("target", catalogue.releases("gymnasium"), ids=str)
def test_every_id_that_went_has_a_successor_or_advice(target):
    games, wrong = tuple(gym.table("atari")["games"].split()), []
    for env_id, spans in gym_tables.id_lifetimes().items():
        # ale-py registers Atari's, and shimmy the adapter for gym.
        if spans[0].since <= target and not env_id.startswith((*games, "GymV")):
            row = gym.id_on(env_id, target)
            is_served = row and (has_id(row.new, target) if row.new else row.note)
            wrong += [env_id] if bool(is_served) == has_id(env_id, target) else []
    assert wrong == []


@pytest.mark.stack
@pytest.mark.newest
def test_every_id_is_registered_today_or_has_a_row():
    gymnasium, _ = pytest.importorskip("gymnasium"), pytest.importorskip("ale_py")
    release = Version(gymnasium.__version__)
    gone = [each for each in gym_tables.id_lifetimes() if each not in gymnasium.registry]
    assert [each for each in gone if has_id(each, release) or gym.id_on(each, release) is None] == []
