"""The rows are complete, and agree with each other and with the fact tables."""

from itertools import pairwise
from pathlib import Path

import pytest

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.behaviour import rows_of
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.compat.catalogue.storage import curated, torchrl_rows, version

GONE = dict(line.split() for line in Path(__file__).with_name("gone_paths.txt").read_text().splitlines()[1:])
KEYWORD_ROWS = torchrl_rows()["keyword"]
BEHAVIOUR_ROWS = [row for kind in ("attribute", "caution", "default") for row in rows_of(kind)]


def lives_on(change):
    return bool(change.successors) and change.successors[-1].lifetime.until is None


def test_every_gone_path_has_a_row():
    assert len(GONE) == 466
    assert [path for path in GONE if not catalogue.name_change(path)] == []


def test_every_moved_or_renamed_path_has_a_successor_today():
    assert [
        path for path, kind in GONE.items() if kind != "removed" and not lives_on(catalogue.name_change(path))
    ] == []


def test_no_public_path_is_left_with_the_advice_for_internals():
    assert [path for path in GONE if "It was internal" in (catalogue.name_change(path).advice or "")] == []


def test_every_change_has_a_successor_today_or_advice():
    assert [change.old for change in catalogue.name_changes() if not (lives_on(change) or change.advice)] == []


def test_the_prefilter_misses_no_change():
    assert {change.old.rpartition(".")[2] for change in catalogue.name_changes()} <= catalogue.changed_names()


def test_no_successor_of_today_is_gone_itself():
    for change in filter(lives_on, catalogue.name_changes()):
        further = catalogue.name_change(change.successors[-1].path)
        assert further is None or (further.still_imports and change.advice), change.old


def test_nothing_is_first_seen_after_a_release_that_had_it():
    late = [each.path for each in facts.all_spellings() if catalogue.first_seen(each.path) > each.spans[0].since]
    assert late == []


def test_every_tensordict_release_has_a_companion():
    last = catalogue.companions("torchrl", catalogue.releases("torchrl")[-1])[-1]
    assert all(catalogue.companions("tensordict", each) for each in catalogue.releases("tensordict") if each <= last)


def test_curated_rows_name_paths_that_existed():
    names = curated("names")
    paths = [*names["successors"], *names["modules"], *names["module_advice"], *names["usable_since"]]
    paths += [*names["successors"].values(), *names["modules"].values()]
    paths += [path for row in curated("removed")["removed"] for path in row["paths"]]
    paths += [path for row in KEYWORD_ROWS + BEHAVIOUR_ROWS for path in (*row["on"], *row.get("not_on", ()))]
    paths += [row["holds"] for row in torchrl_rows()["attribute"]]
    assert [path for path in paths if package_of(path) in catalogue.PACKAGES and not catalogue.lifetime(path)] == []


def test_curated_rows_name_releases_that_exist():
    for row in KEYWORD_ROWS + BEHAVIOUR_ROWS:
        for field in {"brought", "dropped", "changed", "since", "until"} & set(row):
            assert version(row[field]) in catalogue.releases(package_of(row["on"][0])), row


@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        (
            KEYWORD_ROWS,
            "on methods renamed removed still_work moved_to advice droppable droppable_values brought dropped "
            "in_signature still_accepted sweep",
        ),
        (
            BEHAVIOUR_ROWS,
            "on old_spelling_only changed keyword old_value today use message members renamed with_keywords "
            "unless_member since harmless_members holds subclasses not_on method position needs without_keywords "
            "off_with matters_if unique_name until raises unset parameters direct becomes advice rule silent sweep "
            "summary known_source",
        ),
        (curated("removed")["removed"], "paths advice raises_since"),
    ],
)
def test_curated_rows_have_no_misspelled_field(rows, fields):
    assert {field for row in rows for field in row} <= set(fields.split())


def test_every_curated_keyword_takes_effect_somewhere():
    in_effect = {
        (method, each.old)
        for thing, method in facts.all_callables()
        for each in catalogue.keyword_changes(thing, method)
    }
    idle = [
        (row["on"], name)
        for row in KEYWORD_ROWS
        for name in (*row.get("renamed", ()), *row.get("removed", ()))
        if "dropped" not in row and in_effect.isdisjoint((method, name) for method in row.get("methods", [None]))
    ]
    assert idle == []


def test_every_keyword_row_says_what_to_do():
    for thing, method in facts.all_callables():
        for row in catalogue.keyword_changes(thing, method):
            assert [bool(row.new), row.droppable, bool(row.advice)].count(True) == 1, (thing, row)
            assert method is None or method in catalogue.changed_methods()


def test_eras_do_not_overlap():
    for thing, method in facts.all_callables():
        eras = facts.eras(thing, method)
        assert all(old.lifetime.until <= new.lifetime.since for old, new in pairwise(eras)), (thing, method)


def test_a_successor_has_signatures_where_its_predecessor_does():
    missing = []
    for change in filter(lives_on, catalogue.name_changes()):
        new = change.successors[-1].path
        if package_of(new) == package_of(catalogue.canonical(new) or "") and not new.rpartition(".")[2].startswith("_"):
            missing += [change.old] * bool(catalogue.signatures(change.old) and not catalogue.signatures(new))
    assert missing == []
