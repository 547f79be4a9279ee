import pytest

RULE = "torchrl-second-counter"
COUNTED = "from torchrl.envs import StepCounter\ncounter = StepCounter()\n"


def files(envs, limit):
    collect = f"from torchrl.collectors import SyncDataCollector\nSyncDataCollector(e, max_frames_per_traj={limit})\n"
    return {"envs.py": envs, "main.py": collect}


def test_a_limit_beside_a_counter_is_reported(project):
    assert project.migrate(files(COUNTED, "n"), select=[RULE], source="torchrl==0.0.4").left == [(2, RULE, "manual")]


@pytest.mark.parametrize(
    ("envs", "limit", "source"),
    [
        (COUNTED, "-1", "0.0.4"),
        (COUNTED, "n", "0.1.1"),
        ("from torchrl.envs import StepCounter\n", "n", "0.0.4"),
        ("class StepCounter: pass\ncounter = StepCounter()\n", "n", "0.0.4"),
    ],
)
def test_look_alikes_are_left(project, envs, limit, source):
    project.leaves(files(envs, limit), select=[RULE], source=f"torchrl=={source}")
