"""What modules wrote: an unrolled GRU over a reset, a sequence with a second output, and a bounded explorer."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.data import BoundedTensorSpec
from torchrl.envs import ExplorationType, set_exploration_type
from torchrl.modules import AdditiveGaussianModule, GRUModule, MaskedCategorical


def show(values):
    print([round(x, 3) for x in values.flatten().tolist()])


cell = GRUModule(input_size=1, hidden_size=1, in_key="observation", out_key="embedding")
for parameter in cell.parameters():
    torch.nn.init.constant_(parameter, 0.3)
is_init = torch.tensor([True, False, True, False, False]).view(1, 5, 1)
steps = TensorDict({"observation": torch.ones(1, 5, 1), "is_init": is_init, "recurrent_state": torch.ones(1, 5, 1, 1)}, [1, 5])
cell.set_recurrent_mode(True)(steps)
show(steps["embedding"])
show(steps["next", "recurrent_state"])

chain = TensorDictSequential(TensorDictModule(torch.neg, ["x"], ["y"]))
given, output = TensorDict({"x": torch.ones(1)}, []), TensorDict({}, [])
chain(given, tensordict_out=output)
print(sorted(given.keys()), sorted(output.keys()))

noise = AdditiveGaussianModule(BoundedTensorSpec(-1.0, 1.0, shape=(1,)))
with set_exploration_type(ExplorationType.DETERMINISTIC):
    show(noise(TensorDict({"action": torch.tensor([3.0])}, []))["action"])
noise.sigma[0] = 0.5
print(float(noise.sigma[0]))

choice = MaskedCategorical(logits=torch.zeros(2, 3), mask=torch.tensor([[True, True, False], [True, True, True]]))
show(choice.log_prob(torch.zeros(3, 2, dtype=torch.long)))
