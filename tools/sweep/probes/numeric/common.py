"""What the probes of torch and numpy share."""


def wave(*shape):
    return np.sin(np.arange(np.prod(shape, dtype=int)) * 1.7).reshape(shape)


def floats(*shape):
    return torch.from_numpy(wave(*shape)).float()


def layer(inputs=3, outputs=2):
    made = nn.Linear(inputs, outputs)
    made.weight.data.copy_(floats(outputs, inputs))
    made.bias.data.fill_(0.1)
    return made
