import torch
from torch import nn


class SharedAdam(torch.optim.Adam):
    def __init__(self, params, lr):
        super(SharedAdam, self).__init__(params, lr=lr)
        for group in self.param_groups:
            for p in group["params"]:
                state = self.state[p]
                state["step"] = 0
                state["exp_avg"] = torch.zeros_like(p.data).share_memory_()
                state["exp_avg_sq"] = torch.zeros_like(p.data).share_memory_()


shared, local = nn.Linear(2, 1), nn.Linear(2, 1)
nn.init.constant_(shared.weight, 0.5)
nn.init.constant_(shared.bias, 0.0)
optimizer = SharedAdam(shared.parameters(), lr=0.1)

for step in range(4):
    local.load_state_dict(shared.state_dict())
    loss = (local(torch.tensor([[1.0, step]])) - 2).pow(2).mean()
    optimizer.zero_grad()
    loss.backward()
    for mine, theirs in zip(local.parameters(), shared.parameters()):
        theirs._grad = mine.grad
    optimizer.step()
    print(round(loss.item(), 3), [round(each, 3) for each in local.weight.grad[0].tolist()])
