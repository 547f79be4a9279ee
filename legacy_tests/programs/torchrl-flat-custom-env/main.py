import torch
from corridor import Corridor

env = Corridor(length=4)
print("next seed", env.set_seed(0))


def walk(td):
    td["action"] = 0.5 + td["position"] / 4
    return td


data = env.rollout(max_steps=20, policy=walk)
print(tuple(data.batch_size))
for name in ("position", "fuel"):
    before = data[name].flatten().tolist()
    after = data["next_" + name].flatten().tolist()
    print(name, [round(x, 3) for x in before], [round(x, 3) for x in after])
print([round(r, 3) for r in data["reward"].flatten().tolist()])
print(tuple(env.observation_spec["next_fuel"].shape))
