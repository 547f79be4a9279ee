"""One helper in another file makes the updaters of losses with and without target networks."""
from targets import make_updater
from torchrl.modules import MLP, Actor, ValueOperator
from torchrl.objectives import DDPGLoss


def make_loss(**options):
    critic = ValueOperator(MLP(4, 1, num_cells=[4]), in_keys=["observation", "action"])
    return DDPGLoss(Actor(MLP(3, 1, num_cells=[4])), critic, **options)


def fill(loss, value):
    for parameter in loss.parameters():
        parameter.data.fill_(value)


for loss in (make_loss(), make_loss(delay_value=True)):
    for is_soft in (True, False):
        fill(loss, 0.0)
        updater = make_updater(loss, is_soft)
        fill(loss, 1.0)
        updater.step()
        print({round(each.mean().item(), 3) for each in loss.target_value_network_params.values(True, True)})
