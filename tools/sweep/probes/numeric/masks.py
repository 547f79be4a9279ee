"""Byte masks, and the results of comparisons."""


@case("masks")
def reading():
    values, mask = floats(3), torch.ByteTensor([0, 1, 1])
    see("index", values[mask])
    see("rows", floats(3, 2)[mask])
    see("column", floats(3, 2)[mask, 0])
    see("numpy bytes", values[np.array([0, 1, 1], dtype=np.uint8)])
    see("numpy bools", values[np.array([False, True, True])])
    see("list of bools", values[[False, True, True]])
    see("array by mask", wave(3)[mask])
    see("array by comparison", wave(3)[values > 0])
    see("array by converted comparison", wave(3)[(values > 0).numpy()])
    see("select", values.masked_select(mask))
    see("fill", values.masked_fill(mask, 5))
    see("scatter", values.masked_scatter(mask, torch.ones(2)))
    see("where", torch.where(mask, values, -values))
    see("where as a method", values.where(mask, -values))
    see("nonzero", mask.nonzero())
    see("any", mask.any().item())
    see("all", mask.all().item())


@case("masks")
def assignment():
    def assigned(index, value):
        values = floats(3)
        values[index] = value
        return values

    def of_rows(mask):
        values = floats(3, 2)
        values[mask] = 0.0
        values[mask, 1] = 2.0
        values[:, mask[:2]] += 1.0
        return values

    def of_a_graph(mask):
        network = layer()
        values = network(floats(3, 3)).max(1)[0]
        values[mask] = 0.0
        values.sum().backward()
        return network.weight.grad

    mask = torch.ByteTensor([0, 1, 1])
    see("number", assigned(mask, 0.0))
    see("single value", assigned(mask, torch.tensor(2.0)))
    see("one element", assigned(mask, torch.ones(1)))
    see("tensor", assigned(mask, torch.ones(2)))
    see("rows", of_rows(mask))
    see("graph", of_a_graph(mask))


@case("masks")
def assignment_by_other_masks():
    def by_array():
        values = floats(3)
        values[np.array([0, 1, 1], dtype=np.uint8)] = 0.0
        return values

    def by_keyword():
        values = floats(3)
        values[torch.tensor([False, True, True], dtype=torch.uint8)] = 0.0
        return values

    def by_complement():
        values = floats(3)
        values[1 - torch.ByteTensor([0, 1, 1])] = 0.0
        return values

    see("array", by_array())
    see("keyword", by_keyword())
    see("complement", by_complement())
    see("put", floats(3).index_put_((torch.ByteTensor([0, 1, 1]),), torch.tensor(0.0)))


@case("masks")
def arithmetic():
    values = floats(4)
    high, low = values > 0, values < 0.5
    see("complement", (1 - high).float())
    see("complement by a float", (1.0 - high).float())
    see("inverse", (~high).float())
    see("and", (high & low).float())
    see("product", (high * low).float())
    see("sum", (high + low).float())
    see("difference", (high - low).float())
    see("times a number", (high * 2).float())
    see("plus a number", (high + 1).float())
    see("minus a number", (high - 1).float())
    see("times a float", (high * 0.5).float())
    see("negative", (-high).float())
    see("count", high.sum())
    see("share", high.float().mean())
    see("running count", high.cumsum(0))
    see("first", high[:2].argmax())
    see("greatest", high.max().float())
    see("equal to a byte mask", (high == torch.ByteTensor([0, 1, 1, 0])).float())
    see("and a byte mask", (high & torch.ByteTensor([0, 1, 1, 0])).float())
    see("inverse of bytes", (~torch.ByteTensor([0, 1])).float())
    see("complement of bytes", (1 - torch.ByteTensor([0, 1])).float())


@case("masks")
def updates():
    def counted():
        hits = floats(4) > 0
        hits += floats(4) > -1
        return hits.float()

    see("counted", counted())


@case("masks")
def conversions():
    high = floats(3) > 0
    see("comparison", high)
    see("item", high[1].item())
    see("list", high.tolist())
    see("array", high.numpy())
    see("tensor of bools", torch.tensor([True, False]).float())
    see("complement of bools", (1 - torch.tensor([True, False])).float())
    see("floats of bools", torch.FloatTensor([True, False]))
    see("floats of numpy bools", torch.FloatTensor([np.True_, np.False_]))
    see("bytes of numpy bools", torch.ByteTensor([np.sqrt(2) > 1, False]))
    see("integers of numpy bools", torch.tensor([np.sqrt(2) > 1, False], dtype=torch.long))
    see("floats of a bool array", torch.FloatTensor(np.array([True, False])))
    see("bytes of a bool array", torch.ByteTensor(np.array([True, False])))
    see("tensor of a bool array", torch.tensor(np.array([True, False])).float())
