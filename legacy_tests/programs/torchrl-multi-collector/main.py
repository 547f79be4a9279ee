"""Two workers, whose batches the learner treats as one flat batch."""
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import MultiSyncDataCollector
from torchrl.envs.libs.gym import GymEnv


def make_env():
    return GymEnv("Pendulum-v1")


def make_policy():
    net = torch.nn.Linear(3, 1)
    torch.nn.init.zeros_(net.weight)
    torch.nn.init.constant_(net.bias, 0.5)
    return TensorDictModule(net, in_keys=["observation"], out_keys=["action"])


def main():
    collector = MultiSyncDataCollector(
        [make_env, make_env],
        make_policy(),
        frames_per_batch=10,
        total_frames=20,
        devices="cpu",
        storing_devices="cpu",
    )
    for batch in collector:
        print(tuple(batch.shape), tuple(batch["observation"].shape), batch["action"].sum(0).tolist())
    collector.shutdown()


if __name__ == "__main__":
    main()
