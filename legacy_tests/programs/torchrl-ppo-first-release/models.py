import torch
from torchrl.modules import OneHotCategorical, ProbabilisticActor, TensorDictModule, ValueOperator


def linear(rows, bias):
    layer = torch.nn.Linear(4, len(rows))
    layer.weight.data = torch.tensor(rows)
    layer.bias.data = torch.tensor(bias)
    return layer


def make_actor():
    net = linear([[0.1, 0.2, 0.0, 0.0], [0.0, 0.0, 0.3, 0.1]], [1.0, 0.0])
    return ProbabilisticActor(
        TensorDictModule(net, in_keys=["observation"], out_keys=["logits"]),
        dist_in_keys=["logits"],
        sample_out_key=["action"],
        distribution_class=OneHotCategorical,
        return_log_prob=True,
    )


def make_critic():
    return ValueOperator(linear([[0.5, 0.1, -1.0, 0.2]], [1.0]), in_keys=["observation"])
