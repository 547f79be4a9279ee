import torch as th

values = th.tensor([[0.5, 2.0, -1.0], [3.0, 0.0, 1.5]])
done = th.ByteTensor([0, 1])
rewards = th.tensor([1.0, -1.0])

best = values.max(1)[0]
print((rewards + 0.5 * best.masked_fill(done, 0)).tolist())
print(best.masked_select(~done).tolist(), best[1 - done].tolist())

clipped = values.abs() > 1.0
print((values * (1 - clipped).float()).tolist())
print(((values > 0) + (values > 1)).tolist())
print(((values > 0) - (values > 1)).sum().item())

cell = th.LongTensor([7, -7, 4])
print((cell / 3).tolist(), th.div(cell, 2).tolist(), ((cell + 1) / (1 + 1) / 2).tolist())
print((values.view(-1).argmax() / 2).item())
