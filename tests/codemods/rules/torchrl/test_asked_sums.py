"""`aggregate_probabilities=True`, whose successor is a switch for the whole process."""

import pytest

IMPORTS = "from torchrl.modules import ProbabilisticActor\nfrom tensordict.nn import CompositeDistribution"
SWITCHED = f"{IMPORTS}, set_composite_lp_aggregate\n\nset_composite_lp_aggregate(True).set()\n"
ACTOR = "ProbabilisticActor(net, ['params'], distribution_class=CompositeDistribution, distribution_kwargs={})\n"
OPTIONS = {"select": ["torchrl-composite-log-prob", "torchrl-keyword"], "source": "tensordict==0.6"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("CompositeDistribution(p, m, aggregate_probabilities=True)\n", "CompositeDistribution(p, m)\n"),
        (ACTOR.format("{'aggregate_probabilities': True, 'a': 1}"), ACTOR.format("{'a': 1}")),
        (ACTOR.format("{\n 'a': 1,\n 'aggregate_probabilities': True\n}"), ACTOR.format("{\n 'a': 1,\n}")),
        (ACTOR.format("dict(a=1, aggregate_probabilities=True)"), ACTOR.format("dict(a=1)")),
    ],
)
def test_the_keyword_is_dropped(project, before, after):
    assert project.rewrites(f"{IMPORTS}\n{before}", f"{IMPORTS}\n{after}", **OPTIONS).left == []


@pytest.mark.parametrize("reader", ["td['sample_log_prob']", "actor.get_dist(td).log_prob(td)"])
def test_a_reader_of_the_sum_gets_the_switch(project, reader):
    before = f"{IMPORTS}\nCompositeDistribution(p, m, aggregate_probabilities=True)\n{reader}\n"
    assert project.rewrites(before, f"{SWITCHED}CompositeDistribution(p, m)\n{reader}\n", **OPTIONS).left == []


@pytest.mark.parametrize(
    "other", ["CompositeDistribution(p, m)", "CompositeDistribution(p, aggregate_probabilities=x)"]
)
def test_a_composite_that_may_not_want_the_sum_keeps_the_switch_out(project, other):
    text = f"{IMPORTS}\nCompositeDistribution(p, m, aggregate_probabilities=True)\n{other}\n"
    assert (3, "torchrl-keyword", "manual") in project.rewrites(text, text, **OPTIONS).left


@pytest.mark.parametrize("asked", ["", ", aggregate_probabilities=True"])
def test_ppo_with_a_name_map_gets_a_finding_for_the_switch(project, asked):
    code = IMPORTS + "\nCompositeDistribution(p, m, name_map=names{})\nClipPPOLoss(a, c)(td)\ntd['sample_log_prob']\n"
    left = project.rewrites(code.format(asked), code.format(""), **OPTIONS).left
    assert left == [(3, "torchrl-composite-log-prob", "manual")]


def test_a_name_map_without_ppo_gets_the_switch(project):
    code = "CompositeDistribution(p, m, name_map=names)\ntd['sample_log_prob']\n"
    project.rewrites(f"{IMPORTS}\n{code}", SWITCHED + code, **OPTIONS)
