"""The reward curve of a script that makes more envs than are followed at once."""

from types import SimpleNamespace

from rl_migrate.runner.verify.curves import reward_curves
from rl_migrate.runner.verify.recorder.values import encode


def returns(steps):
    """Each step is the number of its env, and whether it ends the episode. It earns 1."""
    events = [
        SimpleNamespace(step=step, number=env, fields={"reward": encode(1.0), "done": encode(done)})
        for step, (env, done) in enumerate(steps, 1)
    ]
    return [value for _, value in reward_curves(SimpleNamespace(events=lambda _: events), None).returns.points]


def test_an_env_in_use_outlasts_the_abandoned_ones():
    steps = [step for env in range(1, 2001) for step in ((0, False), (env, False))]
    assert returns([*steps, (0, True), (2001, True)]) == [2001, 1]


def test_an_episode_whose_start_was_dropped_gets_no_wrong_return():
    abandoned = [(env, False) for env in range(2001)]
    assert returns([*abandoned, (0, True), (0, False), (0, True)]) == [2]
