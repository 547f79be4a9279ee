"""What works under `torch.compile`: `compile_with_warmup`, `implement_for` and the profiling helpers."""

import copy
import pickle

import pytest

from rl_migrate import compat
from rl_migrate.compat import compile_with_warmup, has_version, implement_for

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
compiles = pytest.mark.skipif(not has_version("torch", "2.0"), reason="needs torch 2.0")


@pytest.fixture
def backend():
    """Runs each graph as it is, and counts them."""
    import torch._dynamo

    if not getattr(torch._dynamo, "is_dynamo_supported", lambda: True)():
        pytest.skip("this torch cannot compile on this Python")
    torch._dynamo.reset()

    def backend(graph, inputs):
        backend.graphs += 1
        return graph.forward

    backend.graphs = 0
    return backend


@pytest.mark.refusal
@pytest.mark.skipif(has_version("torch", "2.0"), reason="torch.compile exists")
def test_it_names_the_torch_that_it_needs():
    with pytest.raises(ImportError, match=r"compile_with_warmup needs torch>=2.0, but torch 1\.1\d"):
        compile_with_warmup(abs)


@compiles
@pytest.mark.parametrize("called_before", [False, True])
@pytest.mark.parametrize("directly", [False, True])
def test_implement_for_makes_one_graph(backend, called_before, directly):
    @implement_for("torch", "2")
    def scale(x, by=3):
        return x * by

    @implement_for("torch", None, "2")
    def scale(x):  # noqa: F811
        return x

    x = torch.ones(2)
    if called_before:
        scale(x)
    compiled = torch.compile(scale if directly else lambda x: scale(x + 0), backend=backend, fullgraph=True)
    assert [compiled(x).tolist() for _ in range(3)] == [[3, 3]] * 3
    assert backend.graphs == 1
    assert scale(x, by=2).tolist() == [2, 2]
    assert compiled(x).tolist() == [3, 3]
    scale.register("2")(lambda other: other * 5)
    assert compiled(x).tolist() == [5, 5]


@compiles
def test_implement_for_as_a_modules_forward(backend):
    class Net(torch.nn.Module):
        @implement_for("torch", "2")
        def forward(self, x):
            return x + 1

    assert torch.compile(Net(), backend=backend, fullgraph=True)(torch.ones(1)).item() == 2


@compiles
@pytest.mark.parametrize("warmup", [0, 1, 3])
def test_a_function_is_compiled_after_the_warmup(backend, warmup):
    @compile_with_warmup(warmup=warmup, backend=backend)
    def double(x):
        return 2 * x

    seen = [(double(torch.ones(1)).item(), backend.graphs) for _ in range(5)]
    assert seen == [(2, int(call >= warmup)) for call in range(5)]
    assert double.__name__ == "double"


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.gain, self.offset = torch.nn.Linear(2, 2), torch.nn.Parameter(torch.ones(1)), 0

    def forward(self, x):
        return self.layer(x) * self.gain + self.offset


@compiles
def test_a_module_stays_a_module(backend):
    model, x = Net(), torch.ones(1, 2)
    warmed = compile_with_warmup(model, backend=backend)
    warmed.offset = 4
    assert [torch.equal(warmed(x), model(x)) for _ in range(2)] == [True, True]
    assert (backend.graphs, model.offset, warmed.layer) == (1, 4, model.layer)
    assert [(name, id(each)) for name, each in warmed.named_parameters()] == [
        (name, id(each)) for name, each in model.named_parameters()
    ]
    assert (warmed.eval().double() is warmed, warmed.training, model.training) == (True, False, False)
    assert model.gain.dtype == torch.float64
    other = torch.nn.Sequential(Net().double())
    parent = torch.nn.Sequential(warmed)
    parent.load_state_dict(other.state_dict())
    assert list(parent.state_dict()) == list(other.state_dict())
    assert torch.equal(model.layer.weight, other[0].layer.weight)


@compiles
@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_compiled_module_has_its_own_weights(clone):
    warmed, x = compile_with_warmup(Net(), warmup=0, backend="eager"), torch.ones(1, 2)
    before = warmed(x)
    twin = clone(warmed)
    for parameter in twin.parameters():
        parameter.data.zero_()
    assert (twin(x).tolist(), warmed(x).tolist()) == ([[0, 0]], before.tolist())


@compiles
@pytest.mark.skipif(not has_version("torch", "2.4"), reason="its tracer cannot enter a nullcontext")
def test_the_timers_stand_aside(backend):
    def timed(x):
        with compat.maybe_timeit("compiled"), compat.maybe_record_function("compiled"):
            return x + 1

    assert torch.compile(timed, backend=backend, fullgraph=True)(torch.ones(1)).item() == 2
    assert "compiled" not in compat.timeit.todict()
