"""Bookkeeping for a few agents' statistics."""
import torch
from tensordict import TensorDict


def bonus_of(td):
    try:
        return td.get("bonus")
    except KeyError:
        return torch.zeros(td.batch_size)


def make_agent(score, **extra):
    stats = TensorDict({"visits": torch.zeros(2)}, [])
    return TensorDict({"score": torch.tensor(score), "stats": stats, **extra}, [])


agents = [make_agent(1.0), make_agent(2.0, bonus=torch.tensor(0.5))]
print([(agent["score"] + bonus_of(agent)).item() for agent in agents])
print(agents[0].get("bonus", "no bonus"))

state = agents[0].state_dict()
print(state["stats"]["visits"].tolist(), state["score"].item())

restored = make_agent(0.0)
restored.load_state_dict(state)
print(restored["score"].item())
