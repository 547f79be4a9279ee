import torch

values = torch.tensor([0.0, 1.0, 2.0])

print("votes", ((1 - (values > 0)) + (1 - (values > 1))).tolist(), (1 - (values > 0) - (values > 5)).tolist())
alive = 1 - (values > 0)
print("alive", alive.tolist(), alive.argmax().item(), values.masked_fill(1 - alive, 9).tolist())

outside = (values < 1) + (values > 1)
inside = (values > 0) - (values > 1)
print("masks", outside.tolist(), values.masked_select(inside).tolist())
values[outside] = 7
values[(values < 0) + (values > 6)] += 1
print("stored", values.tolist())

cells = torch.tensor([-7, 7])
settings = dict(zip(["width"], [2.0]))
totals = [0, 0]
totals[0] += 1.5
print(f"rows {(cells / 2).tolist()}", (cells / settings["width"]).tolist(), (torch.tensor(totals) / 2).tolist())
