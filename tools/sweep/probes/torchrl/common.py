"""Fixed inputs and weights, which are the same on every release of torch."""


def wave(*shape, phase=0.0):
    count = torch.Size(shape).numel()
    return torch.sin(torch.arange(count, dtype=torch.float32) * 1.7 + phase).reshape(shape)


def fixed(module):
    with torch.no_grad():
        for number, parameter in enumerate(module.parameters()):
            parameter.copy_(wave(*parameter.shape, phase=number + 1.0) / 2)
    return module
