"""Optimizers as programs make them, and `python -m tests.compat.stored.training`, which records their states.

Each recorded moment equals its parameter, so a loaded one shows whose it was. For 0.1, set `PYTHONHASHSEED` so that a
set has "bias" before "weight".
"""

import io
import sys
import zipfile
from pathlib import Path

import torch
from torch import nn
from torchrl import modules, objectives

from tests.compat.stored import networks
from tests.compat.torchrl_stack import INSTALLED, before

FOLDER = Path(__file__).parent / "files" / "training"


def whole(name):
    def build():
        loss = networks.LOSSES[name]()
        return loss, list(loss.parameters())

    return build


def by_kind():
    loss = networks.sac()
    return loss, [{"params": [each for each in loss.parameters() if each.ndim % 2 == odd]} for odd in (0, 1)]


def by_name():
    loss = networks.ddpg()
    named = list(loss.named_parameters())
    return loss, [{"params": [each for name, each in named if word in name]} for word in ("value", "actor")]


def trainable():
    loss = networks.sac()
    return loss, [each for each in loss.parameters() if each.requires_grad]


def frozen_layers():
    """Those without a state have the shape of others."""
    loss = networks.ddpg()
    weights = list(loss.parameters())
    for each in weights[:2]:
        each.requires_grad_(False)
    return loss, weights


def two_losses():
    agent = nn.ModuleDict({"first": networks.ddpg(), "second": networks.LOSSES["dqn"]()})
    return agent, [*agent["first"].parameters(), *agent["second"].parameters()]


def network_after_its_loss(norm=nn.LayerNorm):
    body = nn.Sequential(nn.Linear(3, 3), norm(3), nn.Linear(3, 1))
    value = modules.ValueOperator(body, in_keys=["observation"])
    return networks.discounted(objectives.ClipPPOLoss, networks.actor(), value), list(value.parameters())


def team(shares):
    def build():
        alone = {"centralised" if before("0.5") else "centralized": False}
        network = modules.MultiAgentMLP(3, 1, 2, share_params=shares, depth=2, num_cells=2, **alone)
        return network, list(network.parameters())

    return build


def team_of_critics():
    critic = modules.ValueOperator(team(False)()[0], in_keys=["observation"])
    loss = networks.discounted(objectives.SACLoss, networks.actor(), critic, num_qvalue_nets=3)
    return loss, [loss.log_alpha]


OPTIMIZED = {name: whole(name) for name in networks.LOSSES}
OPTIMIZED.update({each.__name__: each for each in (by_kind, by_name, trainable, frozen_layers, two_losses)})
OPTIMIZED.update(network_after_its_loss=network_after_its_loss)
OTHERS = {"batch_norm": lambda: network_after_its_loss(nn.BatchNorm1d)}
if not before("0.2"):
    OPTIMIZED.update(shared_team=team(True))
    OTHERS.update(team=team(False), team_of_critics=team_of_critics)


def weights_of(optimizer):
    return [each for group in optimizer.param_groups for each in group["params"]]


def main(folder):
    saved = {}
    for name, build in {**OPTIMIZED, **OTHERS}.items():
        module, weights = build()
        optimizer = torch.optim.SGD(weights, lr=0.0, momentum=0.9)
        for each in weights_of(optimizer):
            if each.requires_grad:
                each.data.uniform_()
                each.grad = each.detach().clone()
        optimizer.step()
        saved[name] = {"module": module.state_dict(), "optimizer": optimizer.state_dict()}
        if name == "team":
            saved[name]["outputs"] = module(torch.ones(2, 3)).detach()
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{INSTALLED.public}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        torch.save(saved, file := io.BytesIO())
        archive.writestr("saved.pt", file.getvalue())


def recorded(release):
    with zipfile.ZipFile(FOLDER / f"{release}.zip") as archive:
        return io.BytesIO(archive.read("saved.pt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
