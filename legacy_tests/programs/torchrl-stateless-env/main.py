import torch
from spring import Spring
from tensordict import TensorDict

env = Spring(stiffness=0.5)
limit = env.action_spec.space.maximum
print(env.action_spec.space.minimum.tolist(), limit.tolist(), env.device)


def damper(td):
    td["action"] = (-td["v"]).clamp(-limit, limit)
    return td


data = env.rollout(4, damper)
for key in ("x", "v", "reward"):
    print(key, [round(value, 4) for value in data["next", key].flatten().tolist()])

start = TensorDict({"x": torch.tensor([3.0]), "v": torch.tensor([1.0])}, [])
print(round(env.step(damper(start))["next", "x"].item(), 4))
