import ast

import pytest

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.engine.verdicts import verdict
from rl_migrate.codemods.rules.base import Suspect, answer_of

EXACT, TOLERANT = Fix(("exact",)), Fix(("tolerant",))


@pytest.mark.parametrize(
    ("affected", "known", "expected"),
    [
        ("yes", {"exact": EXACT, "tolerant": TOLERANT, "is_ordinary": True}, ("fix", EXACT)),
        ("yes", {"tolerant": TOLERANT}, ("fix", TOLERANT)),
        ("yes", {"is_ordinary": True}, ("manual", None)),
        ("yes", {"exact": EXACT, "is_old": "maybe"}, ("unsafe", EXACT)),
        ("yes", {"exact": EXACT, "is_old": "no"}, None),
        ("no", {"exact": EXACT, "tolerant": TOLERANT}, None),
        ("maybe", {"exact": EXACT, "tolerant": TOLERANT}, ("fix", TOLERANT)),
        ("maybe", {"exact": EXACT, "tolerant": TOLERANT, "is_old": "maybe"}, ("unsafe", TOLERANT)),
        ("maybe", {"exact": EXACT}, ("unsafe", EXACT)),
        ("maybe", {}, ("manual", None)),
        ("maybe", {"exact": EXACT, "is_ordinary": True}, ("unchecked", None)),
    ],
)
def test_the_table(affected, known, expected):
    result = verdict(Suspect(ast.Pass(), affected, "message", **known))
    assert (result and ("unchecked" if result.is_unchecked else result.kind, result.fix)) == expected


def test_only_an_open_site_tells_its_doubt():
    assert verdict(Suspect(ast.Pass(), "maybe", "old", EXACT, doubt="unseen")).message == "old; unseen"
    assert verdict(Suspect(ast.Pass(), "maybe", "old", EXACT, TOLERANT, doubt="unseen")).message == "old"


def test_one_unknown_or_differing_value_leaves_the_answer_open():
    cases = ([True, True], [False], [True, None], [False, None], [True, False], [])
    assert [answer_of(each) for each in cases] == ["yes", "no", "maybe", "maybe", "maybe", "maybe"]
