"""V-trace on data whose log-probabilities the program also reads under their old key."""
import torch
from tensordict import TensorDict
from tensordict.nn import NormalParamExtractor, TensorDictModule
from torchrl.modules import ProbabilisticActor, ValueOperator
from torchrl.objectives import A2CLoss, ValueEstimators
from torchrl.objectives.value import VTrace

torch.manual_seed(0)
head = TensorDictModule(torch.nn.Sequential(torch.nn.Linear(3, 2), NormalParamExtractor()), ["observation"], ["loc", "scale"])
actor = ProbabilisticActor(head, ["loc", "scale"], distribution_class=torch.distributions.Normal, return_log_prob=True)
critic = ValueOperator(torch.nn.Linear(3, 1))
going = torch.zeros(4, 1, dtype=torch.bool)
after = {"observation": torch.ones(4, 3), "reward": torch.ones(4, 1), "done": going, "terminated": going}
data = TensorDict({"observation": torch.eye(4, 3), "action": torch.zeros(4, 1), "next": after}, [4])
data["sample_log_prob"] = torch.full((4, 1), -50.0)

estimator = VTrace(gamma=0.9, actor_network=actor, value_network=critic)
print([round(each, 3) for each in estimator(data.clone())["advantage"].flatten().tolist()])

loss = A2CLoss(actor, critic)
loss.make_value_estimator(ValueEstimators.VTrace, gamma=0.9)
print(round(loss(data)["loss_critic"].item(), 3))
