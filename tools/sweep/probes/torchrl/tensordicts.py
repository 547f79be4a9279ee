# ruff: noqa: SIM118
"""TensorDict, lazy stacks and the other tensordicts, with the functions of torch and tensordict that take them."""


def plain_entries(phase=0.0):
    inner = TensorDict({"b": wave(3, 4, 1, phase=phase + 1)}, [3, 4])
    return TensorDict({"a": wave(3, 4, 2, phase=phase), "c": wave(3, 4, 1, phase=phase + 2), "n": inner}, [3, 4])


def entries(phase=0.0):
    data = plain_entries(phase)
    if Subject is TensorDict:
        return data
    return Subject(*[each.clone() for each in data.unbind(0)], stack_dim=0)


def with_text():
    data = entries()
    data.set_non_tensor("task", "reach")
    return data


def of_mixed_types():
    data = entries()
    data.set("count", torch.arange(12).reshape(3, 4, 1))
    data.set("flag", wave(3, 4, 1) > 0)
    return data


def batch_mask():
    return wave(3, 4) > 0


def scratch_folder():
    """Beside the program, with which it is removed."""
    import pathlib
    import tempfile

    return tempfile.mkdtemp(dir=pathlib.Path(globals()["__file__"]).parent)


@case(TensorDict, skip=["*"])
def building():
    subject = Subject({"a": wave(3, 2)}, [3])
    see("plain", subject)
    see("keywords", Subject(source={"a": wave(3, 2)}, batch_size=[3], device="cpu"))
    see("no batch size", Subject({"a": wave(3, 2)}))
    see("empty batch size", Subject({"a": wave(3, 2)}, []))
    see("one number as batch size", Subject({"a": wave(3, 2)}, 3))
    see("from a tensordict", Subject(plain_entries(), [3]))
    see("nested dict", Subject({"n": {"b": wave(3, 2)}}, [3]))
    see("nested key", Subject({("n", "b"): wave(3, 2)}, [3]))
    see("numbers", [Subject({"a": 1}, [])["a"], Subject({"a": 1.5}, [])["a"], Subject({"a": True}, [])["a"]])
    see("array", Subject({"a": np.ones((3, 2)), "b": np.arange(3).reshape(3, 1)}, [3]))
    see("numpy number", [Subject({"a": np.float64(1.5)}, [])["a"], Subject({"a": np.bool_(True)}, [])["a"]])
    see("list", Subject({"a": [[1.0], [2.0], [3.0]]}, [3]))
    see("list without batch", Subject({"a": [1, 2, 3]}, []))
    see("list of tensors", Subject({"a": [wave(2), wave(2), wave(2)]}, [3]))
    see("tuple", Subject({"a": (1.0, 2.0)}, []))
    see("text", Subject({"a": "reach"}, [3]))
    see("none", Subject({"a": None}, [3]))
    see("names", Subject({"a": wave(3, 2)}, [3], names=["time"]).names)
    see("from_dict", Subject.from_dict({"a": wave(3, 2), "n": {"b": wave(3, 4)}}))
    see("from_dict with batch size", Subject.from_dict({"a": wave(3, 2), "n": {"b": wave(3, 4)}}, batch_size=[3]))
    see("from_dict with batch_dims", Subject.from_dict({"a": wave(3, 2)}, batch_dims=1))
    see("fromkeys", Subject.fromkeys(["a", "b"], 1))
    see("from_pytree", Subject.from_pytree({"a": wave(3), "b": [wave(3)]}, **FLAGS))
    see("from_module", Subject.from_module(fixed(nn.BatchNorm1d(2)), **FLAGS))
    see("from_modules", Subject.from_modules(fixed(nn.Linear(2, 1)), fixed(nn.Linear(2, 1)), **FLAGS))
    refuses("wrong shape", Subject({"a": wave(2, 2)}, [3]))


@case(TensorDict, LazyStackedTensorDict)
def reading():
    subject = entries()
    see("get", subject.get("a"))
    see("get nested", subject.get(("n", "b")))
    see("get default", subject.get("z", None))
    see("get_at", subject.get_at("a", 1))
    see("get_at default", subject.get_at("z", 1, None))
    see("keys", sorted(subject.keys(**FLAGS), key=str))
    see("leaves", sorted(subject.keys(True, True), key=str))
    see("order of keys", list(subject.keys()))
    see("items", dict(subject.items(**FLAGS)))
    see("values", len(list(subject.values(**FLAGS))))
    see("in keys", ["a" in subject.keys(), "z" in subject.keys(), ("n", "b") in subject.keys(True)])
    see("in", "a" in subject)
    see("sizes", [len(subject), subject.numel(), subject.dim(), subject.ndimension(), subject.size(1)])
    see("size", subject.size())
    see("iteration", list(subject))
    see("states", [subject.is_empty(), subject.is_shared(), subject.is_memmap()])
    see("is_contiguous", subject.is_contiguous())
    see("entry_class", subject.entry_class("a").__name__)
    see("get_item_shape", subject.get_item_shape("a"))
    see("to_dict", subject.to_dict(**FLAGS))
    see("to_tensordict", subject.to_tensordict(**FLAGS))
    see("numpy", subject.numpy())
    see("dict", dict(subject))
    see("truth", bool(subject))
    see("bytes", [subject.bytes(), subject.param_count()])
    see("tolist", subject[0].tolist(**FLAGS))
    refuses("missing index", subject["z"])
    refuses("missing pop", subject.pop("z"))


@case(TensorDict, LazyStackedTensorDict)
def indexing():
    data = entries()
    see("number", data[1])
    see("all dimensions", data[1, 2])
    see("slice", data[1:])
    see("second dimension", data[:, 1])
    see("ellipsis", data[..., -1])
    see("none", data[None])
    see("list", data[[0, 2]])
    see("range", data[range(2)])
    see("tensor", data[torch.tensor([2, 0])])
    see("tensor of one number", data[torch.tensor(1)])
    see("two tensors", data[torch.tensor([2, 0]), torch.tensor([1, 3])])
    see("matrix", data[torch.tensor([[2, 0], [1, 1]])])
    see("array", data[np.array([2, 0])])
    see("numpy number", data[np.int64(1)])
    see("mask", data[batch_mask()])
    see("mask of rows", data[torch.tensor([True, False, True])])
    if RELEASE >= "0.2":  # Before, a lazy stack never returns from it.
        see("mask with a last dimension", data[batch_mask().unsqueeze(-1)])
    see("array mask", data[np.array([True, False, True])])
    see("empty mask", data[torch.zeros(3, dtype=torch.bool)])
    see("masked_select", data.masked_select(batch_mask()))
    see("gather", data.gather(1, torch.tensor([[0, 1], [2, 2], [3, 0]])))
    see("nested key", data["n", "b"])


@case(TensorDict, LazyStackedTensorDict)
def writing():
    see("set", entries().set("z", wave(3, 4, 1), **FLAGS))
    see("set nested", entries().set(("m", "z"), wave(3, 4, 1)))
    see("set dict", entries().set("m", {"z": wave(3, 4, 1)}))
    see("set array", entries().set("z", np.ones((3, 4, 1))))
    see("set other dtype", entries().set("c", torch.ones(3, 4, 1, dtype=torch.int64), **FLAGS))
    see("set_", entries().set_("c", wave(3, 4, 1)))
    see("set_at_", entries().set_at_("c", wave(4, 1), 1))
    see("setdefault", entries().setdefault("z", wave(3, 4, 1)))
    see("update", entries().update(TensorDict({"n": {"z": wave(3, 4, 1)}}, [3, 4]), **FLAGS))
    see("update with a dict", entries().update({"z": wave(3, 4, 1), "n": {"z": wave(3, 4, 1)}}))
    see("update with fewer dimensions", entries().update(TensorDict({"z": wave(3, 4, 1)}, [3])))
    see("update without batch", entries().update(TensorDict({"z": wave(3, 4, 1)}, [])))
    see("update_", entries().update_(entries(1.0), **FLAGS))
    see("update_ with a part", entries().update_(TensorDict({"c": wave(3, 4, 1)}, [3, 4])))
    see("update_at_", entries().update_at_(plain_entries(1.0)[0], 1))
    see("copy_", entries().copy_(entries(1.0)))
    see("copy_at_", entries().copy_at_(plain_entries(1.0)[0], 1))
    see("fill_", entries().fill_("a", 2.0))
    see("zero_", entries().zero_())
    see("masked_fill", entries().masked_fill(batch_mask(), 2.0))
    see("masked_fill_", entries().masked_fill_(batch_mask(), 2.0))
    see("where", entries().where(batch_mask(), entries(1.0), **FLAGS))
    see("del_", entries().del_("a"))
    see("pop", entries().pop("a"))
    see("pop default", entries().pop("z", None))
    see("popitem", plain_entries().popitem())
    see("clear", entries().clear())
    see("create_nested", entries().create_nested("m"))
    see("replace", entries().replace({"c": wave(3, 4, 1)}))
    if RELEASE < "0.1":
        see("rename", entries().rename_key("a", "z", **FLAGS))
    else:
        see("rename", entries().rename_key_("a", "z", **FLAGS))
    refuses("set a wrong shape", entries().set("z", wave(2)))
    refuses("set_ a new key", entries().set_("z", wave(3, 4, 1)))
    refuses("update_ with a new key", entries().update_(TensorDict({"absent": wave(3, 4, 1)}, [3, 4])))


@case(TensorDict, LazyStackedTensorDict)
def assigning():
    data = entries()
    data[1] = plain_entries(1.0)[0]
    see("row", data)
    data[:, 1] = plain_entries(2.0)[:, 0]
    see("column", data)
    data[:2] = TensorDict({"z": wave(2, 4, 1)}, [2, 4])
    see("new key", data)
    data = entries()
    held = data["c"]
    data["c"] = wave(3, 4, 1)
    see("entry that was held", held)
    del data["a"]
    see("del", data)
    data = entries()
    data[torch.tensor([2, 0])] = plain_entries(1.0)[:2]
    see("tensor", data)


@case(TensorDict, since="0.1")
def assigning_other_values():
    data = entries()
    data[batch_mask()] = plain_entries(1.0)[batch_mask()]
    see("mask", data)
    data[0] = {"c": wave(4, 1)}
    see("dict", data)
    data[1:] = plain_entries(1.0)[0]
    see("broadcast", data)
    data.batch_size = [3]
    see("batch size", data)
    data[0] = 0
    see("number", data)


@case(TensorDict, LazyStackedTensorDict)
def choosing():
    see("select", entries().select("a", "n", **FLAGS))
    see("select nested", entries().select(("n", "b")))
    see("select nothing", entries().select())
    see("exclude", entries().exclude("a", "z", **FLAGS))
    see("exclude nested", entries().exclude(("n", "b")))
    see("empty", entries().empty(**FLAGS))
    see("flatten_keys", entries().flatten_keys(**FLAGS))
    see("unflatten_keys", entries().flatten_keys("_").unflatten_keys("_", **FLAGS))
    see("split_keys", entries().split_keys(["a"], [("n", "b")], **FLAGS))
    see("separates", entries().separates("a", **FLAGS))
    see("filter_empty_", entries().exclude(("n", "b")).filter_empty_())
    see("clone", entries().clone(**FLAGS))
    see("contiguous", entries().contiguous())


@case(TensorDict, LazyStackedTensorDict)
def shaping():
    see("reshape", entries().reshape(2, 6))
    see("reshape flat", entries().reshape(-1))
    see("view", entries().view(-1))
    see("unsqueeze", entries().unsqueeze(1))
    see("unsqueeze last", entries().unsqueeze(-1))
    see("squeeze", entries()[:1].squeeze(0))
    see("squeeze all", entries()[:1].squeeze())
    see("permute", entries().permute(1, 0))
    see("transpose", entries().transpose(0, 1))
    see("expand", entries().expand(2, 3, 4))
    see("expand_as", entries().expand_as(torch.zeros(2, 3, 4)))
    see("flatten", entries().flatten(0, 1))
    see("unflatten", entries().unflatten(1, (2, 2)))
    see("unbind", entries().unbind(1))
    see("chunk", entries().chunk(2, 1))
    see("uneven chunk", entries().chunk(3, 1))
    see("split", entries().split(2, 0))
    see("split by sizes", entries().split([1, 3], 1))
    see("repeat", entries().repeat(2, 1))
    see("repeat_interleave", entries().repeat_interleave(2, dim=0))
    see("refine_names", entries().refine_names("env", "time")[0].names)
    see("auto_batch_size_", TensorDict({"a": wave(3, 2), "b": wave(3, 2, 1)}, []).auto_batch_size_())
    see("cat_from_tensordict", entries().cat_from_tensordict(-1))
    see("cat_tensors", entries().cat_tensors("a", "c", out_key="z", dim=-1, **FLAGS))


def shares(data, result):
    """Whether a change of the result's tensors, or of its keys, reaches the source."""
    result.zero_()
    result.set("z", torch.zeros(*result.batch_size, 1))
    return [bool((data.get("a") == 0).any()), "z" in data.keys()]


@case(TensorDict, LazyStackedTensorDict)
def sharing():
    data = entries()
    see("row", shares(data, data[0]))
    data = entries()
    see("slice", shares(data, data[:2]))
    data = entries()
    see("tensor index", shares(data, data[torch.tensor([0, 1])]))
    data = entries()
    see("select", shares(data, data.select("a")))
    data = entries()
    see("exclude", shares(data, data.exclude("c")))
    data = entries()
    see("shallow clone", shares(data, data.clone(False)))
    data = entries()
    see("to_tensordict", shares(data, data.to_tensordict()))
    data = entries()
    see("contiguous", shares(data, data.contiguous()))
    data = entries()
    see("to", shares(data, data.to("cpu")))
    data = entries()
    see("detach", shares(data, data.detach()))
    data = entries()
    see("reshape", shares(data, data.reshape(-1)))
    data = entries()
    see("unbind", shares(data, data.unbind(0)[0]))
    data = entries()
    see("split", shares(data, data.split(2, 0)[0]))
    data = entries()
    see("chunk", shares(data, data.chunk(2, 0)[0]))
    data = entries()
    see("update", shares(data, TensorDict({}, [3, 4]).update(data)))


@case(TensorDict, LazyStackedTensorDict)
def applying():
    see("apply", entries().apply(lambda x: x + 1, **FLAGS))
    see("apply with batch size", entries().apply(lambda x: x.sum(1), batch_size=[3]))
    see("apply to two", entries().apply(lambda x, y: x + y, entries(1.0)))
    see("apply that gives none", entries().apply(lambda x: None))
    see("apply_", entries().apply_(lambda x: x + 1))
    see("named_apply", entries().named_apply(lambda name, x: x + len(name), **FLAGS))
    see("equal", entries() == entries())
    see("unequal", entries() != entries(1.0))
    see("equal to a number", entries() == 0)
    see("equal to none", entries() == None)  # noqa: E711
    see("all", [(entries() == entries()).all(), (entries() != entries()).any()])
    see("all of a dimension", (entries() == entries()).all(1))
    see("to dtype", of_mixed_types().to(torch.float64))
    see("double", of_mixed_types().double())
    see("float", of_mixed_types().float())
    see("cpu", entries().cpu().device)
    see("requires_grad_", entries().requires_grad_())


@case(TensorDict, LazyStackedTensorDict, since="0.4")
def arithmetic():
    see("operators", (entries() + entries(1.0)) * 2 - entries(2.0) / 3)
    see("reflected", 1 - entries())
    see("reflected division", 1 / (entries() + 2))
    see("power", -(entries() ** 2))
    see("with a tensor of the batch", entries() * wave(3, 4))
    see("with a tensor that fits the entries", entries() * wave(4, 1))
    see("keys in another order", entries().select("a", "c") + entries(1.0).select("c", "a"))
    see("comparison", entries() > 0)
    see("add", entries().add(entries(1.0), alpha=2))
    see("add_", entries().add_(1))
    see("sub", entries().sub(entries(1.0), alpha=2))
    see("mul_", entries().mul_(entries(1.0)))
    see("lerp", entries().lerp(entries(1.0), 0.3))
    see("lerp_", entries().lerp_(entries(1.0), 0.3))
    see("addcmul", entries().addcmul(entries(1.0), entries(2.0), value=2))
    see("elementwise", entries().abs().sqrt().exp().log().tanh().sigmoid().neg().sign())
    see("maximum", entries().maximum(entries(1.0)).minimum(entries(2.0)))
    see("clamp_min", entries().clamp_min(0.0).clamp_max(0.5))
    see("clamp", entries().clamp(0.0, 0.5))
    see("isnan", [entries().isnan(), entries().isfinite()])
    see("norm", entries().norm())
    see("sum", entries().sum(**FLAGS))
    see("sum of a dimension", entries().sum(1, **FLAGS))
    see("sum of features", entries().sum(dim="feature", **FLAGS))
    see("mean", entries().mean(**FLAGS))
    see("mean of a dimension", entries().mean(0, **FLAGS))
    see("prod", entries().prod(1, **FLAGS))
    see("std", entries().std(1, **FLAGS))
    see("var", entries().var(**FLAGS))
    see("nansum", [entries().nansum(1), entries().nanmean(1)])
    see("amax", entries().amax(1, **FLAGS))
    see("max", entries().max(1, **FLAGS))
    see("min", entries().min(**FLAGS))
    see("softmax", entries().softmax(1))
    see("logsumexp", entries().logsumexp(1, **FLAGS))
    see("new", [entries().new_zeros(2), entries().new_ones(2, 1), entries().new_full((2,), 3.0)])


@case(TensorDict, LazyStackedTensorDict)
def torch_functions():
    see("stack", torch.stack([entries(), entries(1.0)], 1))
    see("stack into", torch.stack([entries()[0], entries()[1], entries()[2]], 0, out=plain_entries(1.0)))
    see("cat", torch.cat([entries(), entries(1.0)], 0))
    see("cat last", torch.cat([entries(), entries(1.0)], -1))
    see("cat into", torch.cat([entries()[:1], entries()[1:]], 0, out=plain_entries(1.0)))
    see("unbind", torch.unbind(entries(), 0))
    see("split", torch.split(entries(), 2, 1))
    see("gather", torch.gather(entries(), 1, torch.tensor([[0], [2], [3]])))
    see("where", torch.where(batch_mask(), entries(), entries(1.0)))
    see("masked_select", torch.masked_select(entries(), batch_mask()))
    see("squeeze", torch.squeeze(torch.unsqueeze(entries(), 0), 0))
    see("permute", torch.permute(entries(), (1, 0)))
    see("clone", torch.clone(entries()))
    see("zeros_like", torch.zeros_like(of_mixed_types()))
    see("ones_like", torch.ones_like(entries()))
    see("full_like", torch.full_like(entries(), 2.0))
    see("rand_like", torch.rand_like(entries()))
    see("vmap", torch.vmap(lambda row: row.apply(lambda x: x * 2))(entries()))
    refuses("cat of other keys", torch.cat([entries(), entries().exclude("a")], 0))


@case(TensorDict, LazyStackedTensorDict, since="0.1")
def locking():
    see("lock_", entries().lock_().is_locked)
    see("unlock_", entries().lock_().unlock_().set("z", wave(3, 4, 1)))
    see("nested", entries().lock_().get("n").is_locked)
    see("clone", entries().lock_().clone().is_locked)
    see("index", entries().lock_()[:, 0].is_locked)
    see("select", entries().lock_().select("a").is_locked)
    see("apply", entries().lock_().apply(lambda x: x + 1).is_locked)
    see("reshape", entries().lock_().reshape(-1).is_locked)
    see("set_", entries().lock_().set_("c", wave(3, 4, 1)))
    see("set in place", entries().lock_().set("c", wave(3, 4, 1), inplace=True))
    see("shared", entries().share_memory_().is_locked)
    see("row of shared", entries().share_memory_()[0].is_locked)
    refuses("set", entries().lock_().set("z", wave(3, 4, 1)))


@case(TensorDict, LazyStackedTensorDict)
def storing():
    import copy
    import pickle

    see("pickle", pickle.loads(pickle.dumps(entries())))
    see("deepcopy", copy.deepcopy(entries()))
    see("share_memory_", entries().share_memory_().is_shared())
    see("memmap_", entries().memmap_().to_tensordict())
    see("is_memmap", entries().memmap_().is_memmap())
    see("memmap_like", entries().memmap_like(scratch_folder()).batch_size)
    see("memmap", entries().memmap(scratch_folder(), **FLAGS).batch_size)
    see("consolidate", entries().consolidate(**FLAGS))
    data, folder = entries(), scratch_folder()
    see("load_state_dict", [data.load_state_dict(entries(1.0).state_dict()), data][1])
    see("saved", entries().memmap_(prefix=folder).is_locked)
    see("load_memmap", Subject.load_memmap(folder).to_tensordict())


@case(TensorDict, since="0.3")
def as_parameters():
    network = fixed(nn.Linear(2, 1))
    weights = Subject.from_module(network)
    with (weights.data.clone() + 1).to_module(network):
        see("swapped", network(wave(3, 2)))
    see("restored", network(wave(3, 2)))
    network(wave(3, 2)).sum().backward()
    see("grad", weights.grad)
    see("zero_grad", weights.zero_grad(**FLAGS).grad)


@case(TensorDict, LazyStackedTensorDict, since="0.3")
def texts():
    see("get_non_tensor", with_text()[0].get_non_tensor("task"))
    see("index", with_text()[0, 0]["task"])
    see("keys", sorted(with_text().keys(**FLAGS), key=str))
    see("leaves", sorted(with_text().keys(True, True), key=str))
    see("to_dict", with_text()[0].to_dict())
    see("apply", with_text()[0].apply(lambda x: x + 1))
    see("flatten_keys", with_text()[0].flatten_keys())
    see("filter_non_tensor_data", with_text().filter_non_tensor_data())
    see("cat", torch.cat([with_text()[0], with_text()[1]])["task"])
    see("equal", (with_text() == with_text()).all())


@case(LazyStackedTensorDict, since="0.0.3", skip=["*"])
def uneven():
    first, second = TensorDict({"a": wave(2), "b": wave(1)}, []), TensorDict({"a": wave(3), "c": wave(1)}, [])
    data = Subject(first, second, stack_dim=0)
    see("keys", sorted(data.keys()))
    see("row", data[1])
    see("nested tensor", data.get_nestedtensor("a").unbind(0))
    see("clone", data.clone()[0])
    see("apply", data.apply(lambda x: x + 1)[1])
    refuses("get", data["a"])
    data.append(first.clone())
    data.insert(0, second.clone())
    see("grown", list(data.tensordicts))


@case(SubTensorDict, until="0.4")
def window():
    data = plain_entries()
    subject = Subject(data, (1,))
    see("get", subject.get("a"))
    see("set", subject.set("z", wave(4, 1)).to_tensordict())
    see("fill_", subject.fill_("a", 2.0).to_tensordict())
    see("parent", data)


@case(SavedTensorDict)
def on_disk():
    data = Subject(plain_entries().exclude("n"))
    see("get", data.get("a"))
    see("set", data.set("z", wave(3, 4, 1)).to_tensordict())


@case(PersistentTensorDict)
def in_hdf5():
    data = Subject.from_dict(plain_entries(), filename=scratch_folder() + "/data.h5")
    see("get", data.get(("n", "b")))
    see("keys", sorted(data.keys(**FLAGS), key=str))
    see("batch size", data.batch_size)
    see("index", data[1].to_tensordict())
    see("set", data.set("z", wave(3, 4, 1)).to_tensordict())
    see("to_h5", plain_entries().to_h5(scratch_folder() + "/other.h5").to_tensordict())


@case(TensorDictBase)
def as_base():
    see("instances", [isinstance(plain_entries(), Subject), isinstance({}, Subject)])
    see("unbound call", Subject.unbind(plain_entries(), 0))


@case(TensorDictParams)
def as_module():
    subject = Subject(plain_entries().set("count", torch.ones(3, 4, 1, dtype=torch.int64)))
    see("entries", subject)
    see("parameters", dict(subject.named_parameters()))
    see("buffers", dict(subject.named_buffers()))
    see("index", subject[0])
    see("data", subject.data)
    see("clone", subject.clone())
    see("detach", subject.detach())
    see("select", subject.select("a"))
    see("apply", subject.apply(lambda x: x + 1))
    see("state_dict", nn.ModuleDict({"held": subject}).state_dict())
    see("set", subject.set("z", wave(3, 4, 1)))


@case(NonTensorData, MetaData, since="0.3")
def one_value():
    subject = Subject("reach", batch_size=[3])
    see("data", subject.data)
    see("index", subject[0].data)
    see("tolist", subject.tolist())
    see("expand", subject.expand(2, 3).batch_size)
    see("clone", subject.clone().data)
    see("in a tensordict", TensorDict({"task": subject}, [3])["task"])
    see("stack of others", torch.stack([Subject("a", batch_size=[]), Subject("b", batch_size=[])]).tolist())


@case(NonTensorDataBase)
def base_of_values():
    value = NonTensorData("reach", batch_size=[3])
    see("instance", isinstance(value, Subject))
    see("tolist", Subject.tolist(value))


@case(NonTensorStack)
def several_values():
    subject = Subject(NonTensorData("a", batch_size=[]), NonTensorData("b", batch_size=[]), stack_dim=0)
    see("tolist", subject.tolist(**FLAGS))
    see("index", subject[1].data)
    see("slice", subject[:1].tolist())
    see("in a tensordict", TensorDict({"task": subject}, [2])["task"])
    see("cat", torch.cat([subject, subject]).tolist())


@case(UnbatchedTensor)
def without_batch():
    data = TensorDict({"a": wave(3, 2), "scale": Subject(wave(5))}, [3])
    see("index", data["scale"])
    see("get", data.get("scale").data)
    see("row", data[0].get("scale").data)
    see("reshape", data.reshape(3, 1).get("scale").data)
    see("apply", (data * 2).get("scale").data)


@case(pad)
def padding():
    see("pad", Subject(plain_entries(), [0, 1, 2, 0], value=2.0))


@case(pad_sequence)
def padding_sequences():
    see("padded", Subject([plain_entries()[0], plain_entries()[1, :2]], padding_value=2.0))


@case(merge_tensordicts)
def merging():
    see("merged", Subject(plain_entries().exclude("a"), plain_entries(1.0).exclude("c")))


@case(make_tensordict)
def making():
    see("from a dict", Subject({"a": wave(3, 2), "b": wave(3, 4)}))
    see("from keywords", Subject(a=wave(3, 2), b=wave(3, 4)))
    see("with batch size", Subject({"a": wave(3, 2)}, batch_size=[3]))


@case(dense_stack_tds, lazy_stack, maybe_dense_stack, stack, cat, since="0.2")
def joining():
    see("joined", Subject([plain_entries(), plain_entries(1.0)], 1))


@case(assert_allclose_td, assert_close)
def comparing():
    see("same", Subject(plain_entries(), plain_entries()))
    refuses("other", Subject(plain_entries(), plain_entries(1.0)))


@case(is_tensor_collection, is_tensorclass, is_non_tensor)
def telling():
    see("answers", [Subject(plain_entries()), Subject(wave(2)), Subject({})])


@case(unravel_key)
def unravelling():
    see("keys", [Subject("a"), Subject(("a",)), Subject(("a", ("b", ("c",))))])


@case(from_dict, from_any)
def converting():
    see("dict", Subject({"a": wave(3, 2), "n": {"b": wave(3, 4)}}))


@case(MemoryMappedTensor, since="0.4", skip=["*"])
def mapped():
    see("from_tensor", Subject.from_tensor(wave(3, 2), **FLAGS).shape)
    see("zeros", Subject.zeros((3, 2), dtype=torch.int32))
    see("index", Subject.from_tensor(wave(3, 2))[1] + 1)
    see("ones_like", Subject.ones_like(wave(3, 2)))
