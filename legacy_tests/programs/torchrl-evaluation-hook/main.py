"""Evaluates a constant policy with the Trainer's hooks, outside a Trainer."""
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.envs import GymEnv, RandomPolicy, TransformedEnv, UnsqueezeTransform
from torchrl.modules import Actor
from torchrl.trainers import LogReward, Recorder


def make_env():
    return TransformedEnv(GymEnv("CartPole-v1"), UnsqueezeTransform(dim=-2, in_keys=["observation"]))


class Balance(torch.nn.Module):
    def forward(self, observation):
        lean = observation[0, 2] + observation[0, 3]
        return torch.nn.functional.one_hot((lean > 0).long(), 2)


env = make_env()
collector = SyncDataCollector(env, RandomPolicy(env.action_spec), frames_per_batch=5, total_frames=5)
log_reward = LogReward(logname="train", log_pbar=True, reward_key=("next", "reward"))
recorder = Recorder(
    record_interval=1,
    record_frames=7,
    policy_exploration=Actor(Balance()),
    environment=make_env(),
    log_keys=[("next", "reward")],
    out_keys={("next", "reward"): "eval"},
)
for batch in collector:
    print(tuple(batch["observation"].shape), sorted(log_reward(batch).items()))
    result = recorder(batch)
    print(float(result["eval"]), float(result["total_eval"]))
collector.shutdown()
