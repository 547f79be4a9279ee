from torchrl.objectives import HardUpdate, SoftUpdate


def make_updater(loss, is_soft):
    return SoftUpdate(loss, 0.75) if is_soft else HardUpdate(loss, 0)
