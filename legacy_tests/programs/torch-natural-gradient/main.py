import torch
from torch._six import container_abcs, inf, int_classes, string_classes


def rounded(value):
    if isinstance(value, string_classes) or isinstance(value, int_classes):
        return value
    if isinstance(value, container_abcs.Sequence):
        return [rounded(each) for each in value]
    return round(value, 3)


# Only the upper triangle is filled in.
fisher = torch.tensor([[2.0, 1.0], [0.0, 3.0]])
gradient = torch.tensor([[1.0], [4.0]])

values, vectors = torch.symeig(fisher, eigenvectors=True)
print(rounded(["upper", 2, values.tolist(), vectors.abs().tolist()]))
print(rounded(fisher.symeig(upper=False)[0].tolist()))

step, _ = torch.solve(gradient, fisher)
print(rounded(step.tolist()), rounded(step.norm(inf).item()))
print(rounded(torch.solve(gradient.mul(2), fisher.t())[0].tolist()))
print(int(torch.matrix_rank(fisher)))
