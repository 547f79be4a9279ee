"""Indices, views and changes in place."""


@case("indexing")
def indices():
    table, actions = floats(3, 4), torch.LongTensor([1, 0, 3])
    see("range", table[range(3), actions])
    see("arange", table[torch.arange(3), actions])
    see("lists", table[[0, 1], [2, 3]])
    see("nested list", table[[[0, 1], [2, 3]]])
    see("list of tensors", table[[torch.arange(3), actions]])
    see("array", table[np.array([2, 0])])
    see("int32 array", table[np.array([2, 0], dtype=np.int32)])
    see("float array", table[np.array([2.0, 0.0])])
    see("list of floats", table[[2.0, 0.0]])
    see("numpy integer", table[np.int64(1)])
    see("single value", table[actions[0]])
    see("list by a tensor", [5, 6][actions[0]])
    see("array by a tensor", wave(3, 4)[actions[:2]])
    see("array by one element", wave(3, 4)[actions[:1]])
    see("select", table.index_select(1, actions))
    see("narrow", table.narrow(1, 1, 2))


@case("indexing")
def gather_and_scatter():
    table, actions = floats(3, 4), torch.LongTensor([[1], [0], [3]])
    see("gather", table.gather(1, actions))
    see("function", torch.gather(table, 1, actions))
    see("vector index", table.gather(1, actions.view(-1)))
    see("one hot", torch.zeros(3, 4).scatter_(1, actions, 1))
    see("values", torch.zeros(3, 4).scatter_(1, actions, floats(3, 1)))
    see("single value", torch.zeros(3, 4).scatter_(1, actions, torch.tensor(2.0)))
    see("vector of indices", torch.zeros(1, 4).scatter_(1, torch.LongTensor([2]), 1))
    see("added", torch.zeros(3, 4).scatter_add_(1, actions, floats(3, 1)))
    see("index_add", torch.zeros(4).index_add_(0, torch.LongTensor([1, 1, 3]), floats(3)))
    see("one_hot", nn.functional.one_hot(actions.view(-1), 4))


@case("indexing")
def in_place():
    def filled():
        rows = torch.zeros(1, 3).expand(2, 3)
        rows[0] = floats(3)
        rows[:, 0] = 1.0
        return rows

    def shifted():
        frames = floats(1, 4, 2)
        frames[:, :-1] = frames[:, 1:]
        return frames

    def shifted_rows():
        frames = floats(4, 2)
        frames[:-1] = frames[1:]
        return frames

    def shifted_batch():
        frames = floats(2, 4, 2)
        frames[:, :-1] = frames[:, 1:]
        return frames

    def stored():
        rewards = torch.zeros(2, 1)
        rewards[0] = np.float32(1.5)
        rewards[1] = np.float64(2.5)
        return rewards

    def stored_whole():
        actions = torch.zeros(2).long()
        actions[0] = 1.7
        actions[1] = np.int64(3)
        return actions

    see("expanded, filled", filled())
    see("expanded, added", torch.zeros(1, 3).expand(2, 3).add_(1))
    see("expanded, clamped", floats(1, 3).expand(2, 3).clamp_(-0.5, 0.5))
    see("expanded, copied", torch.zeros(1, 3).expand(2, 3).copy_(floats(2, 3)))
    see("expanded, drawn", torch.zeros(1, 3).expand(2, 3).normal_().shape)
    see("shifted", shifted())
    see("shifted rows", shifted_rows())
    see("shifted batch", shifted_batch())
    see("numpy scalars", stored())
    see("whole numbers", stored_whole())
    see("copy of doubles", torch.zeros(3).copy_(torch.from_numpy(wave(3))))
    see("copy of a row", torch.zeros(2, 3).copy_(floats(3)))


@case("indexing")
def shapes():
    table = floats(2, 3)
    see("view", table.view(-1, 2))
    see("view of a permuted copy", floats(2, 3, 4, 2).permute(0, 3, 1, 2).float().clone().view(2, -1))
    see("view of permuted arithmetic", (floats(2, 3, 4, 2).permute(0, 3, 1, 2) / 255).view(2, -1))
    see("view of a transposed sum", (table.t() + 1).view(-1))
    see("view of zeros_like", torch.zeros_like(table.t()).view(-1))
    see(
        "view after a convolution",
        nn.functional.conv2d(floats(2, 4, 4, 3).permute(0, 3, 1, 2), floats(2, 3, 2, 2)).view(2, -1),
    )
    see("squeeze", floats(1, 1).squeeze())
    see("unsqueeze", table.unsqueeze(-1))
    see("cat", torch.cat([table, table], -1))
    see("cat with an empty tensor", torch.cat([torch.Tensor(), table]))
    see("stack", torch.stack([table[0, 0], table[1, 1]]))
    see("repeat", table.repeat(2, 1, 1))
    see("transpose", table.transpose(0, 1))
    see("flip", table.flip(0))
    see("split", table.split(2, 1))
    see("chunk", table.chunk(2, -1))
    see("unfold", floats(5).unfold(0, 2, 1))
    see("pad", nn.functional.pad(table, (1, 0)))
    see("nonzero", torch.zeros(3).nonzero())
    see("new", table.new(2).zero_())
