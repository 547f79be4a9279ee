"""Cautions on common classes, which are given only where the rest of the project can meet the change."""

import pytest

IMPORTS = "from torchrl import collectors, envs, modules, objectives, trainers\n"
CASES = [
    ("0.5", "trainers.Trainer(collector=c)", "collectors.SyncDataCollector(env, init_random_frames=64)"),
    ("0.5", "trainers.Trainer(collector=c)", "options = {'init_random_frames': 64}"),
    ("0.1.1", "envs.TransformedEnv(env, envs.CatFrames(4, dim=-3))", "env = envs.SerialEnv(2, make)"),
    ("0.8", "envs.VecNorm()", "envs.ParallelEnv(2, envs.EnvCreator(make), mp_start_method='fork')"),
    ("0.8", "modules.LSTMModule(3, 4, in_key='a', out_key='b')", "objectives.DQNLoss(policy, action_space='one_hot')"),
]


@pytest.mark.parametrize(("source", "call", "beside"), CASES)
def test_it_is_reported_only_beside_what_it_concerns(project, source, call, beside):
    def lines(code):
        project.migrate(IMPORTS + code, select="torchrl-behaviour", source=f"torchrl=={source}")
        return [line for line, _, _ in project.left]

    assert 2 not in lines(f"{call}\n")
    assert 2 in lines(f"{call}\n{beside}\n")
