"""A loop goes over a dict of objects. One learner has a single optimizer, the other three."""

import torch
from common import batch, critic, gaussian_actor, show, wave
from torchrl.objectives import SACLoss, SoftUpdate


def learner():
    loss = SACLoss(gaussian_actor(), critic(), delay_qvalue=True, loss_function="l2")
    loss.make_value_estimator(gamma=0.9)
    return loss, SoftUpdate(loss, eps=0.5)


def weights(params):
    return list(params.flatten_keys().values())


def update(loss, updater, optimizers, phase):
    torch.manual_seed(phase)
    losses = loss(batch(phase, wave(phase, 6, 1) * 0.9))
    for optimizer in optimizers:
        optimizer.zero_grad()
    (losses["loss_actor"] + losses["loss_qvalue"] + losses["loss_alpha"]).backward()
    for optimizer in optimizers:
        optimizer.step()
    updater.step()
    return losses


def train(path, resumes):
    (joint, joint_updater), (split, split_updater) = learner(), learner()
    one = [torch.optim.Adam(joint.parameters(), lr=0.05)]
    three = [
        torch.optim.Adam(weights(split.actor_network_params), lr=0.05),
        torch.optim.RMSprop(weights(split.qvalue_network_params), lr=0.01),
        torch.optim.SGD([split.log_alpha], lr=0.05, momentum=0.9),
    ]
    objects = {"joint": joint, "all": one[0], "split": split, "actor": three[0], "critic": three[1], "alpha": three[2]}
    if resumes:
        saved = torch.load(path)
        for name, each in objects.items():
            each.load_state_dict(saved[name])

    for loss, updater, optimizers in [(joint, joint_updater, one), (split, split_updater, three)]:
        for phase in [2] if resumes else [0, 1]:
            losses = update(loss, updater, optimizers, phase)
        if resumes:
            actor, critics = weights(loss.actor_network_params), weights(loss.qvalue_network_params)
            targets = weights(loss.target_qvalue_network_params)
            show("SAC", losses, actor=actor, critics=critics, targets=targets, alpha=[loss.log_alpha])
    if not resumes:
        torch.save({name: each.state_dict() for name, each in objects.items()}, path)
