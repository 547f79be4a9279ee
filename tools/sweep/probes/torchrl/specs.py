"""Specs."""


def use_spec(spec, inside, outside):
    """`inside` is one value of the spec, and `outside` a batch of two that it does not hold."""
    see("spec", spec)
    see("rand", spec.rand())
    see("rand batch", spec.rand((2,)))
    see("rand is in", spec.is_in(spec.rand((4,))))
    see("sample", spec.sample((2,)))
    see("zero", spec.zero())
    see("zero batch", spec.zero((2,)))
    see("one", spec.one())
    see("is_in", bool(spec.is_in(inside)))
    see("is_in batch", bool(spec.is_in(torch.stack([inside, inside]))))
    see("is_in outside", bool(spec.is_in(outside)))
    see("is_in other dtype", bool(spec.is_in(inside.double())))
    see("contains", spec.contains(inside))
    see("project", spec.project(inside.clone()))
    see("project outside", spec.project(outside.clone()))
    see("project other dtype", spec.project(inside.double()))
    see("projects in place", projects_in_place(spec, outside.clone()))
    see("to_numpy", spec.to_numpy(inside))
    see("encode", spec.encode(spec.to_numpy(inside)))
    see("encode list", spec.encode(spec.to_numpy(inside).tolist()))
    see("encode batch", spec.encode(spec.to_numpy(torch.stack([inside, inside]))))
    see("encode copies", encoded_then_changed(spec, inside.clone()))
    see("encode tensor", spec.encode(torch.as_tensor(spec.to_numpy(inside))))
    see("assert_is_in", spec.assert_is_in(inside))
    refuses("assert_is_in outside", spec.assert_is_in(outside))
    see("type_check", spec.type_check(inside))
    see("cardinality", spec.cardinality())
    see("enumerate", spec.enumerate())
    reshape_spec(spec)


def encoded_then_changed(spec, value):
    array = spec.to_numpy(value)
    encoded = spec.encode(array)
    array[...] = 1
    return encoded


def projects_in_place(spec, value):
    spec.project(value)
    return value


def reshape_spec(spec):
    see("to dtype", spec.clone().to(torch.float64))
    see("to device", spec.to("cpu"))
    see("clone", spec.clone())
    see("equals", [spec == spec.clone(), spec != spec.clone(), spec == 1])
    see("equals expanded", spec == spec.expand(2, *spec.shape))
    see("expand", spec.expand(2, *spec.shape))
    see("expand rand", spec.expand(2, *spec.shape).rand())
    see("unsqueeze", spec.unsqueeze(0))
    see("squeeze", spec.expand(1, *spec.shape).squeeze(0))
    see("squeeze all", spec.expand(1, *spec.shape).squeeze())
    see("item", spec.expand(2, *spec.shape)[0])
    see("slice", spec.expand(3, *spec.shape)[1:])
    see("unbind", spec.expand(2, *spec.shape).unbind(0))
    see("reshape", spec.expand(4, *spec.shape).reshape(2, 2, *spec.shape))
    see("flatten", spec.expand(2, 2, *spec.shape).flatten(0, 1))
    see("unflatten", spec.expand(4, *spec.shape).unflatten(0, (2, 2)))
    see("stack", torch.stack([spec, spec.clone()], 0))
    see("stack zero", torch.stack([spec, spec.clone()], 0).zero())


def spec_dtype_of(spec, values):
    return torch.tensor(values, dtype=spec.dtype)


@case(Bounded, BoundedContinuous, since="0.0.4", values={"dtype": [torch.float64, torch.int64], "device": ["cpu"]})
def box():
    subject = Subject(-1, 2, (3,))
    use_spec(subject, spec_dtype_of(subject, [-1, 0, 1]), spec_dtype_of(subject, [[-4, 0, 5], [1, 3, 0]]))


@case(NdBoundedTensorSpec, values={"dtype": [torch.float64, torch.int64]})
def shaped_box():
    subject = Subject(-1, 2, (3,))
    use_spec(subject, spec_dtype_of(subject, [-1, 0, 1]), spec_dtype_of(subject, [[-4, 0, 5], [1, 3, 0]]))


@case(BoundedTensorSpec, until="0.0.4")
def scalar_box():
    subject = Subject(-1, 2)
    use_spec(subject, torch.tensor([0.5]), torch.tensor([[-4.0], [3.0]]))


@case(Bounded, since="0.0.4")
def bounds():
    spec = Subject(torch.tensor([-1.0, 0.0]), torch.tensor([1.0, 5.0]), (2,))
    use_spec(spec, torch.tensor([1.0, 2.0]), torch.tensor([[-4.0, 1.0], [0.0, 7.0]]))
    see("shape of the bounds", Subject(np.zeros(2), np.ones(2)))
    see("whole bounds", Subject(torch.zeros(2, dtype=torch.long), torch.full((2,), 3)))
    see("whole numbers drawn", Subject(0, 3, (1,), dtype=torch.long).rand((200,)).unique())
    see("bytes drawn", Subject(0, 255, (1,), dtype=torch.uint8).rand((9000,)).max())
    see("infinite", Subject(-float("inf"), float("inf"), (2,)).rand().isfinite())
    see("other bounds equal", Subject(0, 1, (1,)) == Subject(0, 2, (1,)))
    see("close bounds equal", Subject(0, 1, (1,)) == Subject(0, 1.000001, (1,)))
    see("device equal", Subject(0, 1, (1,)) == Subject(0, 1, (1,), device="cpu"))
    see("domain", Subject(0, 3, (1,), dtype=torch.long).domain)


@case(Unbounded, UnboundedContinuous, since="0.0.4", values={"dtype": [torch.float64, torch.int64]})
def unbounded():
    subject = Subject((3,))
    use_spec(subject, spec_dtype_of(subject, [-1, 0, 1]), spec_dtype_of(subject, [[-4, 0], [1, 3]]))
    see("without shape", Subject())
    see("number as shape", Subject(2))


@case(UnboundedDiscrete, since="0.0.4", values={"dtype": [torch.int32, torch.int64, torch.float32]})
def unbounded_whole():
    subject = Subject((3,))
    use_spec(subject, spec_dtype_of(subject, [-1, 0, 1]), spec_dtype_of(subject, [[-4, 0], [1, 3]]))
    see("without shape", Subject())


@case(NdUnboundedDiscreteTensorSpec)
def shaped_whole():
    subject = Subject(torch.Size([3]), dtype=torch.long)
    use_spec(subject, torch.tensor([-1, 0, 1]), torch.tensor([[-4, 0], [1, 3]]))


@case(UnboundedDiscreteTensorSpec, until="0.0.4")
def scalar_whole():
    subject = Subject(dtype=torch.long)
    use_spec(subject, torch.tensor([1]), torch.tensor([[-4, 0], [1, 3]]))


@case(NdUnboundedContinuousTensorSpec)
def shaped_unbounded():
    subject = Subject(torch.Size([3]))
    use_spec(subject, spec_dtype_of(subject, [-1, 0, 1]), spec_dtype_of(subject, [[-4, 0], [1, 3]]))


@case(UnboundedContinuousTensorSpec, until="0.0.4")
def scalar_unbounded():
    subject = Subject()
    use_spec(subject, spec_dtype_of(subject, [1]), spec_dtype_of(subject, [[-4, 0], [1, 3]]))


@case(Categorical, values={"dtype": [torch.int32], "shape": [(1,)]})
def categorical():
    subject = Subject(4)
    inside = spec_dtype_of(subject, 2).reshape(subject.shape)
    use_spec(subject, inside, spec_dtype_of(subject, [7, -1]).reshape(2, *subject.shape))
    see("to_one_hot", subject.to_one_hot(torch.stack([inside, inside]).long()))
    see("to_onehot", subject.to_onehot())
    see("to_one_hot_spec", subject.to_one_hot_spec())
    see("flag", Subject(2, shape=(1,), dtype=torch.bool).project(torch.tensor([True])))


@case(OneHot, values={"dtype": [torch.float32, torch.int64]})
def one_hot():
    subject = Subject(4)
    inside = spec_dtype_of(subject, [0, 0, 1, 0])
    use_spec(subject, inside, spec_dtype_of(subject, [[0, 1, 1, 0], [1, 0, 0, 0]]))
    see("project scores", subject.project(wave(8, 4)))
    see("project probabilities", subject.project(wave(8, 4).softmax(-1)))
    see("index", subject.index(inside[None], wave(1, 4)))
    see("to_categorical", subject.to_categorical(inside))
    see("to_categorical of the spec", subject.to_categorical())
    see("to_categorical_spec", subject.to_categorical_spec())


@case(Categorical, OneHot, since="0.2", skip=["*"])
def masked():
    spec = Subject(4, mask=torch.tensor([False, True, False, False]))
    see("rand", spec.rand((3,)))
    see("is_in", bool(spec.is_in(Subject(4).encode(2))))
    see("project", spec.project(Subject(4).encode(2)))
    spec.update_mask(torch.tensor([False, False, False, True]))
    see("updated", spec.rand())
    see("clone", spec.clone().rand())


@case(Binary, values={"dtype": [torch.bool, torch.float32]})
def binary():
    subject = Subject(3)
    use_spec(subject, spec_dtype_of(subject, [1, 0, 1]), spec_dtype_of(subject, [[2, 0, 1], [0, -1, 1]]))
    see("index", subject.index(spec_dtype_of(subject, [1, 0, 1]), wave(3)))


@case(MultiCategorical, values={"dtype": [torch.int32]})
def multi_categorical():
    subject = Subject([3, 2])
    inside = spec_dtype_of(subject, [2, 0])
    use_spec(subject, inside, spec_dtype_of(subject, [[5, 0], [1, -1]]))
    see("to_one_hot", subject.to_one_hot(inside.long()))
    see("to_one_hot_spec", subject.to_one_hot_spec())
    see("one component", Subject([3]).rand((2,)).shape)


@case(MultiOneHot, values={"dtype": [torch.float32, torch.int64]})
def multi_one_hot():
    subject = Subject([3, 2])
    inside = spec_dtype_of(subject, [0, 0, 1, 1, 0])
    use_spec(subject, inside, spec_dtype_of(subject, [[0, 1, 1, 1, 0], [1, 0, 0, 1, 1]]))
    see("project scores", subject.project(wave(2, 5)))
    see("encode indices", subject.encode(np.array([2, 0])))
    see("index", subject.index(inside[None], wave(1, 5)))
    see("to_categorical", subject.to_categorical(inside))
    see("to_categorical_spec", subject.to_categorical_spec())


def box_spec(size=3, high=2):
    if RELEASE < "0.0.4":
        return NdBoundedTensorSpec(-1, high, (size,))
    else:
        return Bounded(-1, high, (size,))


@case(Composite, values={"device": ["cpu"]})
def composite():
    subject = Subject(position=box_spec(), speed=box_spec(2))
    inside = TensorDict({"position": wave(3), "speed": wave(2)}, [])
    use_spec(subject, inside, TensorDict({"position": wave(2, 3) * 9, "speed": wave(2, 2)}, [2]))
    see("keys", list(subject.keys()))
    see("items", dict(subject.items()))
    see("iteration", list(subject))
    see("length", len(subject))
    see("in", ["speed" in subject.keys(), "other" in subject.keys()])  # noqa: SIM118
    see("entry", subject["speed"])
    refuses("missing entry", subject["other"])
    see("get", subject.get("speed"))
    see("get missing", subject.get("other"))
    see("is_in with more", bool(subject.is_in(inside.clone().set("other", wave(1)))))
    see("is_in with less", bool(subject.is_in(inside.select("speed"))))
    see("encode dict", subject.encode({"position": np.zeros(3), "speed": np.ones(2)}))
    see("select", subject.select("speed"))
    see("exclude", subject.exclude("speed"))
    see("empty", subject.empty())
    see("pop", subject.clone().pop("speed"))
    see("separates", subject.clone().separates("speed"))
    see("is_empty", [subject.is_empty(), Subject().is_empty()])
    see("truth", [bool(subject), bool(Subject())])


@case(Composite)
def edited_composite():
    spec, entry = Subject(position=box_spec(), nothing=None), box_spec(2)
    spec["speed"] = entry
    see("keeps the entry", spec["speed"] is entry)
    see("with None", spec.rand())
    see("zero with None", spec.zero())
    see("device", spec.device)
    see("device of an entry", spec["speed"].device)
    del spec["position"]
    see("deleted", list(spec.keys()))
    see("update", spec.update(Subject(speed=box_spec(1), more=box_spec())))
    see("updated", spec)


@case(Composite, since="0.0.3")
def nested_composite():
    spec = Subject(speed=box_spec(2), inner=Subject(position=box_spec()))
    see("keys", sorted(spec.keys(**FLAGS), key=str))
    see("leaves", sorted(spec.keys(True, True), key=str))
    see("items", [key for key, _ in spec.items(**FLAGS)])
    see("values", list(spec.values(**FLAGS)))
    see("iteration", sorted(spec, key=str))
    see("length", len(spec))
    see("in", [("inner", "position") in spec.keys(), "inner" in spec.keys()])  # noqa: SIM118
    see("entry", spec["inner", "position"])
    see("zero", spec.zero((2,)))
    see("from a dict", Subject({"inner": {"position": box_spec()}}))
    see("from tuple keys", Subject({("inner", "position"): box_spec()}))
    spec["inner", "more"] = box_spec(1)
    see("set", spec)


@case(Composite, since="0.0.4")
def batched_composite():
    spec = Subject(speed=box_spec(2).expand(3, 2), shape=(3,))
    see("spec", spec)
    see("rand", spec.rand((2,)))
    see("zero", spec.zero())
    see("encode", spec.encode({"speed": np.ones((3, 2))}))
    see("length", len(spec))
    refuses("other batch", spec.update({"more": box_spec(2)}))
    spec["inner"] = Subject(position=box_spec(1).expand(3, 1), shape=(3,))
    reshape_spec(spec)
    see("of data", make_composite_from_td(TensorDict({"x": wave(2, 3), "n": torch.arange(2)}, [2]), **FLAGS))


@case(Stacked)
def stacked():
    subject = torch.stack([box_spec(), box_spec(high=5)], 0)
    see("class", isinstance(subject, Subject))
    see("rand", subject.rand())
    see("zero", subject.zero((3,)))
    see("item", subject[1])
    see("length", len(subject))
    see("is_in", bool(subject.is_in(torch.full((2, 3), 4.0))))
    see("project", subject.project(torch.full((2, 3), 4.0)))
    see("to_numpy", subject.to_numpy(wave(2, 3)))
    see("expand", subject.expand(4, 2, 3).shape)
    see("unbind", subject.unbind(0))
    see("other shapes", torch.stack([box_spec(), box_spec(2)], 0).shape)


@case(StackedComposite)
def stacked_composite():
    subject = torch.stack([Composite(speed=box_spec(), more=box_spec(1, high)) for high in (2, 5)], 0)
    see("class", isinstance(subject, Subject))
    see("keys", list(subject.keys()))
    see("rand", subject.rand().unbind(0))
    see("zero", subject.zero().unbind(0))
    see("item", subject[0])
    see("entry", subject["speed"])
    see("is_in", bool(subject.is_in(subject.zero())))
    see("length", len(subject))
    see("expand", subject.expand(4, 2).shape)
    if RELEASE >= "0.2":
        mixed = torch.stack([Composite(speed=box_spec(), more=box_spec(1)), Composite(speed=box_spec())], 0)
        see("other keys", [list(mixed.keys()), mixed.zero().unbind(0)])
        see("consolidated", consolidate_spec(mixed).zero().unbind(0))


@case(NonTensor, values={"example_data": ["text"]})
def non_tensor():
    subject = Subject((2,))
    see("rand", subject.rand())
    see("zero", subject.zero())
    see("is_in", subject.is_in("text"))
    see("encode", subject.encode("text"))
    see("expand", subject.expand(3, 2).shape)
    see("in a composite", Composite(text=Subject(())).zero())
    see("without shape", Subject().shape)


@case(Choice)
def choice():
    subject = Subject([box_spec(), box_spec(high=5)])
    use_spec(subject, wave(3), wave(2, 3) * 9)


@case(TensorSpec)
def own_spec():
    class Even(Subject):
        def __init__(self):
            super().__init__(torch.Size([1]), None, torch.device("cpu"), torch.long, "discrete")

        def is_in(self, val):
            return bool((val % 2 == 0).all())

        def _project(self, val):
            return val - val % 2

        def rand(self, shape=()):
            return 2 * torch.randint(5, (*shape, 1))

        if RELEASE >= "0.7.1":
            __eq__ = _reshape = cardinality = clone = enumerate = expand = index = to = lambda self, *given: True

    spec = Even()
    see("zero", spec.zero((2,)))
    see("project", spec.project(torch.tensor([3])))
    see("encode", spec.encode(np.array([4])))
    see("equals", spec == Even())
    see("in a composite", Composite(count=spec).rand())
