"""The utilities that need no library."""

import asyncio
import contextlib
import copy
import inspect
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
import uuid
import warnings

import pytest

from rl_migrate import compat
from rl_migrate.compat import DecoratorContextManager, KeyDependentDefaultDict, context_decorator, timeit


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when it is told to."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def test_timeit_keeps_the_start_of_each_recursive_call(name, clock):
    @timeit(name)
    def descend(depth):
        clock(1)
        return depth and descend(depth - 1)

    descend(2)
    assert (timeit.todict(percall=False)[name], timeit.todict(prefix="t")[f"t/{name}"]) == (6, 2)
    assert f"p -- {name} took 2000.0000 msec (total =  6.0000 sec since last reset)." in timeit.print("p")
    timeit.reset()
    assert timeit.todict()[name] == 0


def test_timeit_keeps_threads_apart(name, clock):
    timer, entered, leave = timeit(name), threading.Event(), threading.Event()

    def work():
        with timer:
            entered.set()
            leave.wait()

    thread = threading.Thread(target=work)
    with timer:
        clock(1)
        thread.start()
        entered.wait()
        clock(2)
        assert timer.elapsed() == 3
    assert timeit.todict()[name] == 3
    leave.set()
    thread.join()
    assert timeit.todict(percall=False)[name] == 5


def test_timeit_on_errors_coroutines_and_marks(name, clock):
    @timeit(name)
    async def fail():
        clock(1)
        raise KeyError

    with pytest.raises(KeyError):
        asyncio.run(fail())
    timeit.mark_start(name)
    running = timeit("unrecorded").start()
    clock(2)
    timeit.mark_end(name)
    assert (timeit.todict(percall=False)[name], running.elapsed(), "unrecorded" in timeit.todict()) == (3, 2, False)
    with pytest.raises(RuntimeError, match="never started"):
        timeit(name).elapsed()
    with pytest.raises(TypeError, match="takes a name"):
        timeit(print)


@pytest.mark.parametrize("prints", [0, 2, 10])
def test_printevery(name, capsys, prints):
    with compat.maybe_timeit(name):
        pass
    for _ in range(10):
        timeit.printevery(prints, 10)
    assert capsys.readouterr().out.count(name) == prints


def test_flags(monkeypatch):
    assert [compat.strtobool(each) for each in (True, 1, "Yes", " ON ", "t")] == [True] * 5
    assert [compat.strtobool(each) for each in (False, 0, "No", "off", "FALSE")] == [False] * 5
    for text, value in {"1": True, "true": True, "False": False, "": False}.items():
        monkeypatch.setenv("FLAG", text)
        assert compat.get_binary_env_var("FLAG") is value
    monkeypatch.setenv("FLAG", "perhaps")
    with pytest.raises(ValueError, match="environment variable FLAG: 'perhaps' is neither"):
        compat.get_binary_env_var("FLAG")
    monkeypatch.delenv("RL_WARNINGS", raising=False)
    assert compat.rl_warnings()
    monkeypatch.setenv("RL_WARNINGS", "0")
    assert not compat.rl_warnings()


@pytest.mark.parametrize(
    "clone",
    [
        copy.copy,
        copy.deepcopy,
        lambda each: each.copy(),
        lambda each: each | {},
        lambda each: {} | each,
        lambda each: pickle.loads(pickle.dumps(each)),
    ],
)
def test_a_copy_of_the_dict_keeps_its_entries_and_its_function(clone):
    original = KeyDependentDefaultDict(str.upper)
    assert (original["a"], original.get("z")) == ("A", None)
    twin = clone(original)
    assert (twin["b"], twin, original) == ("B", {"a": "A", "b": "B"}, {"a": "A"})


class Noting(DecoratorContextManager):
    def __init__(self, notes):
        self.notes = notes

    def __enter__(self):
        self.notes.append("in")

    def __exit__(self, kind, error, traceback):
        self.notes.append("out" if kind is None else kind.__name__)


def test_a_decorated_function_and_coroutine():
    notes = []

    @Noting(notes)
    async def wait(x):
        notes.append(x)
        return x

    assert (asyncio.run(wait(1)), Noting(notes)(notes.append)(2)) == (1, None)
    assert notes == ["in", 1, "out", "in", 2, "out"]
    assert context_decorator(contextlib.suppress(KeyError), {}.pop)("absent") is None


def test_a_generator_is_inside_only_while_it_runs():
    notes = []

    @Noting(notes)
    def echo():
        try:
            notes.append((yield 1))
            yield 2
        except KeyError:
            yield "caught"
        finally:
            notes.append("end")
        return "result"

    running = echo()
    assert inspect.isgeneratorfunction(echo)
    assert [next(running), running.send("sent"), running.throw(KeyError())] == [1, 2, "caught"]
    with pytest.raises(StopIteration, match="result"):
        next(running)
    assert notes == ["in", "out", "in", "sent", "out", "in", "out", "in", "end", "out"]
    running = echo()
    next(running)
    running.close()
    assert notes[-3:] == ["in", "end", "GeneratorExit"]


def test_what_cannot_be_decorated():
    with pytest.raises(RuntimeError, match="cannot decorate the class dict"):
        context_decorator(contextlib.nullcontext, dict)
    with pytest.raises(RuntimeError, match="ambiguous"):
        context_decorator(Noting([]), print)


def test_can_be_pickled():
    values = [[1], print, lambda: 0, threading.Lock(), multiprocessing.get_context("spawn").Lock()]
    assert [compat.can_be_pickled(each) for each in values] == [True, True, False, False, False]


def test_the_start_method_is_fixed_only_on_request():
    code = """if True:
        import multiprocessing as mp, rl_migrate.compat as c
        print(c.get_default_mp_start_method(), c.get_mp_ctx().get_start_method(), mp.get_start_method(allow_none=True))
        last = mp.get_all_start_methods()[-1]
        print(c.set_mp_start_method_if_unset(last) == c.set_mp_start_method_if_unset("spawn") == last)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "spawn",
        "spawn",
        "None",
        "True",
    ]
    with pytest.raises(ValueError, match="not 'spwan'"):
        compat.get_mp_ctx("spwan")


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_quiet_worker(method, capfd):
    context = compat.get_mp_ctx(method)
    queue = context.SimpleQueue()
    code = "import warnings, multiprocessing as mp; warnings.warn('noise'); queue.put(mp.get_start_method())"
    worker = compat.make_process_no_warn_cls(context)(target=exec, args=(code, {"queue": queue}))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "noise")
        worker.start()
    worker.join()
    assert (worker.exitcode, "noise" in capfd.readouterr().err) == (0, False)
    assert queue.get() == method


def test_a_dead_worker_ends_the_others():
    context = compat.get_mp_ctx("spawn")
    sleeper, closed = context.Process(target=time.sleep, args=(600,), daemon=True), context.Process()
    failing = context.Process(target=sys.exit, args=(3,), name="collector")
    closed.close()
    sleeper.start()
    compat.check_for_faulty_process([sleeper, closed])
    failing.start()
    failing.join()
    with pytest.raises(RuntimeError, match=r"At least one process failed: collector ended with exit code 3$"):
        compat.check_for_faulty_process(iter([sleeper, closed, failing]))
    assert not sleeper.is_alive()
