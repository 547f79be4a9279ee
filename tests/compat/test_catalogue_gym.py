"""Every difference in gym's generated tables has its row."""

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts, gym, gym_arguments, gym_tables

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
