"""The utilities that need torch."""

import random

import pytest

from rl_migrate import compat
from rl_migrate.compat import has_version, rng_decorator, standardize

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")


def test_the_seed_chain_is_torchrls():
    torchrl = pytest.importorskip("torchrl")
    theirs = pytest.importorskip("torchrl._utils") if has_version("torchrl", "0.0.3") else torchrl
    seeds = [0, 1, 2**32 - 1, 2**70, *random.Random(0).sample(range(2**32), 50)]
    assert [compat.seed_generator(seed) for seed in seeds] == [theirs.seed_generator(seed) for seed in seeds]


def test_a_temporary_seed_leaves_the_stream_where_it_was():
    expected = [torch.rand(2, generator=torch.Generator().manual_seed(seed)).tolist() for seed in (0, 5)]
    seeded = rng_decorator(5)
    draw = seeded(lambda: torch.rand(2).tolist())
    torch.manual_seed(0)
    with pytest.raises(KeyError), seeded, seeded, rng_decorator(5, device="cpu"):
        assert [draw(), draw(), torch.rand(2).tolist()] == [expected[1]] * 3
        raise KeyError
    assert torch.rand(2).tolist() == expected[0]


def test_the_sharing_strategy_on_each_side_of_2_8():
    is_old = tuple(map(int, torch.__version__.split(".")[:2])) < (2, 8)
    assert compat.mp_sharing_strategy_for_spawn() == ("file_system" if is_old else None)


def test_a_workers_threads():
    code = "import sys, torch; sys.exit(torch.get_num_threads())"
    worker = compat.ProcessNoWarn(target=exec, args=(code,), num_threads=3, _start_method="spawn")
    worker.start()
    worker.join()
    assert worker.exitcode == 3


def test_devices():
    device = compat.get_available_device()
    assert torch.zeros(1, device=device).device == device == compat.make_ordinal_device(device.type)
    assert compat.get_available_device(return_str=True) == str(device)
    given = [None, "cpu", "cuda:1", "mps"]
    assert [str(compat.make_ordinal_device(each)) for each in given] == ["None", "cpu", "cuda:1", "mps:0"]


def test_dtype_names_go_both_ways():
    assert (compat.DTYPE2STRDTYPE[torch.long], compat.STRDTYPE2DTYPE["torch.bool"]) == ("torch.int64", torch.bool)
    assert [compat.STR_DTYPE_TO_DTYPE[compat.DTYPE_TO_STR_DTYPE[each]] for each in compat.TORCH_DTYPES] == list(
        compat.TORCH_DTYPES
    )


@pytest.mark.parametrize(
    ("values", "arguments", "expected"),
    [
        ([1.0, 2.0, 3.0], {}, [-1, 0, 1]),
        ([1, 2, 3], {}, [-1, 0, 1]),
        ([True, True], {}, [0, 0]),
        ([7.0], {}, [0]),
        (7.0, {}, 0),
        ([[1.0, 5.0]], {"exclude_dims": [1]}, [[0, 0]]),
        ([[1, 10], [2, 20], [3, 30]], {"exclude_dims": [-1]}, [[-1, -1], [0, 0], [1, 1]]),
        ([[1, 3]], {"exclude_dims": [0], "mean": 1, "std": 2}, [[0, 1]]),
        ([1, 3], {"mean": 1, "std": 0, "eps": 0.5}, [0, 4]),
    ],
)
def test_standardize(values, arguments, expected):
    assert standardize(torch.tensor(values), **arguments).tolist() == expected


def test_standardize_refuses_bad_dims():
    x = torch.ones(2, 2)
    for dims, message in {(2,): "outside bounds", (-3,): "outside bounds", (1, -1): "repeating"}.items():
        with pytest.raises(ValueError, match=message):
            standardize(x, dims)
    with pytest.warns(UserWarning, match="all dims were excluded"):
        assert standardize(x, (0, 1)) is x


@pytest.mark.skipif(not has_version("torchrl", "0.7"), reason="needs a TorchRL with its own")
def test_standardize_agrees_with_torchrls():
    from torchrl._utils import _standardize

    rng, generator = random.Random(0), torch.Generator().manual_seed(0)
    for _ in range(200):
        shape = [rng.randint(2, 4) for _ in range(rng.randint(1, 4))]
        dims = [dim - rng.choice([0, len(shape)]) for dim in rng.sample(range(len(shape)), rng.randrange(len(shape)))]
        x = torch.randn(shape, generator=generator, dtype=rng.choice([torch.float32, torch.float64]))
        given = {name: torch.rand((), generator=generator) for name in ("mean", "std") if rng.random() < 0.3}
        x *= rng.choice([1, 1, 1e-8])
        torch.testing.assert_close(standardize(x, dims, **given), _standardize(x, dims, **given))


def test_the_profiling_switch():
    @compat.maybe_record_function_decorator("decorated")
    def work():
        with compat.maybe_record_function("block"):
            return torch.ones(1) + 1

    for enabled in (True, False):
        compat.set_profiling_enabled(enabled)
        with torch.autograd.profiler.profile() as profile:
            assert work().item() == 2
        names = {event.name for event in profile.function_events}
        assert names & {"decorated", "block"} == ({"decorated", "block"} if enabled else set())


@pytest.mark.skipif(not has_version("torchrl", "0.0.3"), reason="needs a TorchRL with its own")
def test_timeit_shares_its_records_with_torchrls():
    from torchrl._utils import timeit

    for timer in (timeit, compat.timeit, timeit):
        with timer("shared"):
            pass
    mean, total, count = timeit._REG["shared"]
    assert (count, compat.timeit.todict()["shared"], mean) == (3, mean, pytest.approx(total / 3))
