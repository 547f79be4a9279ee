import pytest

CODE = "from torchrl.objectives import HardUpdate\nHardUpdate(loss{})\n"
KEYWORD = ", value_network_update_interval="


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{KEYWORD}1000 + 1"),
        (f"{KEYWORD}cfg.frames // 4", f"{KEYWORD}cfg.frames // 4 + 1"),
        (f"{KEYWORD}every or 50", f"{KEYWORD}(every or 50) + 1"),
        (", 50", f"{KEYWORD}50 + 1"),
    ],
)
def test_the_interval_gets_one_more(project, before, after):
    project.rewrites(CODE.format(before), CODE.format(after), source="torchrl==0.1.1", ignore=["torchrl-idle-updater"])


def test_an_interval_that_may_be_spread_is_reported(project):
    project.migrate(CODE.format(", **options"), source="torchrl==0.14")
    assert project.left == [(2, "torchrl-update-interval", "manual")]


@pytest.mark.parametrize(
    "releases", [{"source": "torchrl==0.15"}, {"source": "torchrl==0.13", "target": "torchrl==0.14"}]
)
def test_it_stays_on_either_side_of_the_change(project, releases):
    project.leaves(CODE.format(f"{KEYWORD}50"), **releases)
