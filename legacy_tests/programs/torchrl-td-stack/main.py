"""A team is a view on its members, who need not hold the same entries."""
import torch
from tensordict import TensorDict


def make_member(position):
    return TensorDict({"pos": torch.tensor([position]), "hp": torch.tensor([10.0])}, [])


members = [make_member(0.0), make_member(4.0)]
members[1]["shield"] = torch.ones(1)
for member in members:
    member.rename_key("pos", "position")
    member.setdefault("ammo", torch.tensor([3.0]))

team = torch.stack(members, 0)
team.set_("hp", team["hp"] - torch.tensor([[1.0], [2.5]]))
print([member["hp"].item() for member in members])
members[0]["position"] += 1
print(team["position"].flatten().tolist(), team[1]["shield"].item())
print(torch.stack([member["ammo"] for member in members]).sum().item())

frozen = members[0].clone()
frozen.lock()
try:
    frozen["new"] = torch.zeros(1)
except RuntimeError:
    print("locked")
frozen.unlock()
frozen["new"] = torch.zeros(1)
print(sorted(frozen.keys()))
