from torchrl.data import UnboundedContinuousTensorSpec
from torchrl.envs import GymEnv, SerialEnv, TensorDictPrimer, TransformedEnv

primer = TensorDictPrimer(
    of_one=UnboundedContinuousTensorSpec((3,)), of_all=UnboundedContinuousTensorSpec((2, 5)), default_value=1.0
)
data = TransformedEnv(SerialEnv(2, lambda: GymEnv("Pendulum-v1")), primer).rollout(4)
for key in ("of_one", "of_all"):
    print(tuple(data["next", key].shape), data["next", key].sum().item())
