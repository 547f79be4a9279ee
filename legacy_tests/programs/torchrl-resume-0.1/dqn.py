"""One dict holds everything."""

import torch
from common import batch, by_name, mlp, numbers, show
from torchrl.data import LazyTensorStorage, OneHotDiscreteTensorSpec, TensorDictReplayBuffer
from torchrl.modules import EGreedyWrapper, QValueActor
from torchrl.objectives import DQNLoss, SoftUpdate


def train(path, resumes):
    spec = OneHotDiscreteTensorSpec(2)
    actor = QValueActor(mlp(3, 2), in_keys=["observation"], spec=spec)
    policy = greedy = EGreedyWrapper(actor, annealing_num_steps=10)
    weights = list(actor.parameters())
    loss = DQNLoss(actor, delay_value=True)
    loss.make_value_estimator(gamma=0.9)
    updater = SoftUpdate(loss, eps=0.5)
    optimizer = torch.optim.Adam(loss.parameters(), lr=0.05)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.8)
    buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(14), batch_size=2)
    if resumes:
        saved = torch.load(path)
        loss.load_state_dict(saved["loss"])
        policy.load_state_dict(saved["policy"])
        optimizer.load_state_dict(saved["optimizer"])
        scheduler.load_state_dict(saved["scheduler"])
        buffer.load_state_dict(saved["buffer"])

    for phase in [2] if resumes else [0, 1]:
        data = batch(phase, torch.eye(2, dtype=torch.long)[[0, 1, 1, 0, 1, 0]])
        buffer.extend(data.clone())
        losses = loss(data)
        optimizer.zero_grad()
        losses["loss"].backward()
        optimizer.step()
        scheduler.step()
        updater.step()
        greedy.step(2)

    if resumes:
        show("DQN", losses, value=weights, target=by_name(loss.target_value_network_params))
        print(f"  eps {greedy.eps.item():.2f} lr {scheduler.get_last_lr()[0]:.4f}")
        print("  buffer", len(buffer), numbers([buffer[torch.arange(14)]["next", "reward"]]), len(buffer.sample()))
    else:
        state = {
            "loss": loss.state_dict(),
            "policy": policy.state_dict(),
            "optimizer": optimizer.state_dict(),
            "scheduler": scheduler.state_dict(),
            "buffer": buffer.state_dict(),
        }
        torch.save(state, path)
