"""A truncated normal policy acted by its mode, and a one-hot sample had the gradient of a relaxed one."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.modules import OneHotCategorical, ProbabilisticActor, TruncatedNormal

head = TensorDictModule(lambda x: (x, x.abs()), in_keys=["observation"], out_keys=["loc", "scale"])
policy = ProbabilisticActor(head, in_keys=["loc", "scale"], distribution_class=TruncatedNormal)
print(round(policy(TensorDict({"observation": torch.tensor([0.8])}, []))["action"].item(), 3))

torch.manual_seed(0)
logits = torch.tensor([0.1, 0.5, -0.2], requires_grad=True)
OneHotCategorical(logits=logits).rsample()[0].backward()
print([round(x, 3) for x in logits.grad.tolist()])
