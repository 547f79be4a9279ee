"""`compat.load` and `rl-migrate convert` on files that are odd, damaged, foreign or not allowed."""

import argparse
import collections
import dataclasses
import doctest
import errno
import io
import json
import os
import pickle
import random
import re
import signal
import zipfile
from pathlib import Path

import pytest

from rl_migrate import compat
from rl_migrate.cli.main import main
from rl_migrate.compat import StoredDataError, StoredDataWarning
from tests.compat.stored.archives import snapshot, unpack

pytestmark = [pytest.mark.stack, pytest.mark.newest]
pytest.importorskip("torchrl", "0.15")

import numpy as np  # noqa: E402
import torch  # noqa: E402
from tensordict import NonTensorStack, TensorDict, lazy_stack, tensorclass  # noqa: E402
from torchrl import data  # noqa: E402

from rl_migrate.compat.stored import converting, copying, mapping  # noqa: E402
from rl_migrate.compat.stored.reading import Reading  # noqa: E402
from tests.compat.torchrl_stack import contents, make, pendulum  # noqa: E402

CALLS = []


class Note:
    """Tells when a pickle has called it."""

    def __init__(self, text):
        CALLS.append(text)
        self.text = text

    def __reduce__(self):
        return Note, (self.text,)


class Holder:
    def __init__(self, held):
        self.held = held


@dataclasses.dataclass(slots=True, frozen=True)
class SlottedHolder:
    held: object


class Episodes(list):
    pass


class Reduces:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@tensorclass
class Step:
    x: torch.Tensor
    task: str


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """To be read only."""
    return {each: unpack(each, tmp_path_factory.mktemp("old")) for each in ("0.0.2a0", "0.1.1", "0.8.1")}


@pytest.fixture
def refused(capsys):
    def refused(*arguments):
        before = snapshot(Path.cwd()), sorted(Path.cwd().iterdir())
        assert main(["convert", *map(str, arguments)]) == 2
        assert (snapshot(Path.cwd()), sorted(Path.cwd().iterdir())) == before
        message = capsys.readouterr().err
        assert "a bug" not in message
        return message

    return refused


def old_state(*keys):
    """As `state_dict()` was until tensordict 0.12, which shows no more of its release than that."""
    td = make({key: torch.full((2, 1), number) for number, key in enumerate(keys)}, [2])
    nested = {key: {**each, "__batch_size": td.shape} if key == "next" else each for key, each in td.to_dict().items()}
    torch.save({**nested, "__batch_size": td.shape, "__device": None}, "state.pt")
    return "state.pt"


@pytest.mark.parametrize(
    ("keys", "early", "then"),
    [
        (("reward", "next.reward"), "0.1.0", {"next.reward"}),
        (("x", "reward"), "0.0.3", {"x", "next.reward"}),
        (("done", "next.x"), "0.0.4", {"done", "terminated", "next.x", "next.done", "next.terminated"}),
    ],
)
def test_an_ambiguous_layout_asks_for_the_release(refused, keys, early, then):
    file = old_state(*keys)
    assert "--from torchrl==RELEASE" in refused(file, "new.pt")
    assert set(compat.load(file, source=early)) == then
    assert set(compat.load(file, source="torchrl==0.5")) == set(keys)


@pytest.mark.parametrize("keys", [("x", "next_x"), ("reward", "next.x"), ("x", "done")])
def test_the_keys_of_a_late_release_are_the_programs_own(keys):
    torch.save(make(dict.fromkeys(keys, torch.zeros(2)), [2]), "own.pt")
    assert set(contents(compat.load("own.pt"))) == set(keys)


def test_a_release_that_the_file_contradicts_is_obeyed_with_a_warning(old):
    with pytest.warns(StoredDataWarning, match="cannot have written it"):
        assert "next_observation" in compat.load(old["0.0.2a0"] / "tensordict.pt", source="0.15")


@pytest.mark.parametrize("save", [torch.save, lambda value, path: Path(path).write_bytes(pickle.dumps(value))])
def test_a_class_of_ones_own_is_refused_by_name_unless_allowed(refused, save):
    save([Note("hello")], "own.pt")
    CALLS.clear()
    assert re.search(r"own\.pt: it holds \S*test_stored_files\.Note, .*--trust", refused("own.pt", "new.pt"))
    assert CALLS == []
    assert compat.load("own.pt", allow=[Note])[0].text == compat.load("own.pt", trust=True)[0].text == "hello"
    assert main(["convert", "--trust", "own.pt", "new.pt"]) == 0


def test_so_is_one_in_any_other_place_where_a_pickle_can_be():
    inner = io.BytesIO()
    torch.save(Note("inner"), inner, _use_new_zipfile_serialization=False)
    Path("storage.pkl").write_bytes(pickle.dumps(Reduces(torch.storage._load_from_bytes, (inner.getvalue(),))))
    Path("legacy.pt").write_bytes(inner.getvalue())
    TensorDict().set_non_tensor("note", Note("beside")).memmap("folder")
    Path("early").mkdir()
    torch.save(Note("meta"), "early/meta.pt")
    CALLS.clear()
    for path in ("storage.pkl", "legacy.pt", "folder", "early"):
        with pytest.raises(StoredDataError, match=r"\.Note, which is not on the allow-list"):
            compat.load(path)
    assert CALLS == []


def test_a_file_can_neither_read_attributes_nor_change_a_class():
    Path("read.pkl").write_bytes(pickle.dumps(Reduces(getattr, ("text", "upper"))))
    with pytest.raises(StoredDataError, match=r"builtins\.getattr"):
        compat.load("read.pkl")
    Path("change.pkl").write_bytes(pickle.dumps(Note, 2)[:-1] + b"N}Vchanged\nK\x01s\x86b.")
    with pytest.raises(StoredDataError, match="a change to Note"):
        compat.load("change.pkl", allow=[Note])
    assert not hasattr(Note, "changed")


@pytest.mark.filterwarnings("ignore")
def test_torchscript_is_not_handed_to_its_own_loader(refused):
    torch.jit.trace(torch.nn.Linear(1, 1), torch.zeros(1)).save("script.pt")
    assert "TorchScript" in refused("script.pt", "new.pt")


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_what_checkpoints_commonly_hold_beside_data(protocol):
    td = TensorDict({"x": torch.arange(2)}, [2])
    saved = {
        "array": np.arange(3.0),
        "args": argparse.Namespace(lr=0.1),
        "recent": collections.deque([td], 5),
        "counts": collections.defaultdict(int, a=1),
        "same": (td, {1, 2}),
    }
    Path("all.pkl").write_bytes(pickle.dumps(saved, protocol))
    found = compat.load("all.pkl")
    assert found["array"].tolist() == [0, 1, 2] and found["args"].lr == 0.1 and found["counts"]["b"] == 0
    assert found["recent"].maxlen == 5 and found["recent"][0] is found["same"][0] and (found["same"][0] == td).all()


@pytest.mark.parametrize("holder", [Holder, SlottedHolder, Episodes])
def test_old_data_within_an_object_of_ones_own(old, holder):
    head, _, tail = pickle.dumps(holder(["HERE"]), 2).partition(b"X\x04\x00\x00\x00HERE")
    # Without its frame, and so a part of another pickle.
    inner = (old["0.0.2a0"] / "tensordict.pkl").read_bytes()[11:-1]
    Path("held.pkl").write_bytes(re.sub(rb"q[\x00-\x09]", b"", head) + inner + re.sub(rb"q[\x00-\x09]", b"", tail))
    found = compat.load("held.pkl", allow=[holder])
    assert type(found) is holder and ("next", "observation") in getattr(found, "held", found)[0].keys(True)


def test_a_class_of_the_library_that_is_saved_as_a_value():
    torch.save({"classes": [TensorDict, data.Bounded], "spec": data.Composite(data_cls=TensorDict)}, "config.pt")
    assert main(["convert", "config.pt", "new.pt"]) == 0
    for found in (compat.load("config.pt"), torch.load("new.pt", weights_only=False)):
        assert found["classes"] == [TensorDict, data.Bounded] and found["spec"].data_cls is TensorDict


@pytest.mark.parametrize("device", ["cuda:99", "mps:99", "xpu:99"])
def test_what_was_on_a_device_that_is_absent_comes_to_the_cpu(device):
    saved = io.BytesIO()
    both = TensorDict({"x": torch.arange(2)}, [2], device="cpu"), data.Bounded(0, 1, (2,), device="cpu")
    torch.save(both, saved, _use_new_zipfile_serialization=False)
    text = b"X" + len(device).to_bytes(4, "little") + device.encode()
    Path("gpu.pt").write_bytes(saved.getvalue().replace(b"X\x03\x00\x00\x00cpu", text))
    with pytest.warns(StoredDataWarning, match="now on the CPU"):
        td, spec = compat.load("gpu.pt")
    assert td["x"].tolist() == [0, 1] and td.device == spec.device == torch.device("cpu")


def test_todays_odd_specs_and_tensordicts_come_back_equal():
    masked = data.Categorical(3, mask=torch.tensor([True, False, True]))
    specs = [
        masked,
        data.Bounded(0, 5, (2,), dtype=torch.int64),
        data.Composite(a=data.Bounded(-1, 1, (4, 2)), text=data.NonTensor((4,)), shape=(4,)),
        torch.stack([data.Unbounded((2,)), data.Unbounded((3,))]),
        torch.stack([data.Composite(a=masked), data.Composite(b=masked)]),
        data.Choice([data.Binary(2), data.Binary(2)]),
    ]
    torch.save(specs, "specs.pt")
    assert list(map(repr, compat.load("specs.pt"))) == list(map(repr, specs))
    assert compat.load("specs.pt")[0].mask.tolist() == [True, False, True]

    ragged = lazy_stack([TensorDict({"a/b": torch.ones(size, dtype=torch.bfloat16)}) for size in (1, 0)])
    td = TensorDict({"ragged": ragged, "texts": NonTensorStack("a", "b"), "x": torch.arange(2)}, [2], names=["time"])
    torch.save(td, "td.pt")
    td.memmap("folder")
    for found in map(compat.load, ("td.pt", "folder")):
        assert found.names == ["time"] and found[1]["texts"] == "b"
        assert [each["a/b"].tolist() for each in found["ragged"].unbind(0)] == [[1], []]


def test_a_pickled_memmap_tensor_needs_its_file_and_trust(old, monkeypatch):
    file = old["0.1.1"] / "memmap_tensors.pt"
    with pytest.raises(StoredDataError, match="which is gone"):
        compat.load(file, trust=True)
    monkeypatch.chdir(old["0.1.1"])
    with pytest.raises(StoredDataError, match="--trust"):
        compat.load(file)
    assert (compat.load(file, trust=True) == compat.load("memmap")[1:]).all()


def test_a_tensorclass():
    step = Step(torch.arange(2), "swing", batch_size=[2])
    torch.save(step, "step.pt")
    assert compat.load("step.pt", allow=[Step]).task == "swing"
    step.memmap("folder")
    with pytest.warns(StoredDataWarning, match="Step.from_tensordict"):
        assert Step.from_tensordict(compat.load("folder")).task == "swing"
    assert main(["convert", "folder", "new"]) == 0
    assert isinstance(TensorDict.load_memmap("new"), Step)


@pytest.mark.parametrize("name", ["tensordict.pt", "tensordict.pkl", "consolidated.bin"])
def test_a_file_that_is_cut_off_anywhere(old, refused, name):
    whole = (old["0.8.1"] / name).read_bytes()
    for length in [0, 1, 3, len(whole) - 1, *random.Random(0).sample(range(len(whole)), 12)]:
        Path(name).write_bytes(whole[:length])
        assert re.search(f"{name}: .*(cut off|empty)", refused(name, "new"))


@pytest.mark.parametrize(
    ("release", "name"), [("0.1.1", "memmap"), ("0.3.1", "dump"), ("0.8.1", "memmap"), ("0.8.1", "dump")]
)
def test_a_folder_in_which_any_file_is_cut_off_or_missing(tmp_path_factory, refused, release, name):
    folder = unpack(release, tmp_path_factory.mktemp("cut")) / name
    for path, whole in snapshot(folder).items():
        (folder / path).write_bytes(whole[: len(whole) // 2])
        assert "cut off" in refused(folder, "new"), path
        (folder / path).unlink()
        assert str(folder) in refused(folder, "new"), path
        (folder / path).write_bytes(whole)


def test_a_dump_that_the_old_release_failed_to_finish(old, refused):
    assert "dump_prioritized/storage" in refused(old["0.8.1"] / "dump_prioritized", "new").replace(os.sep, "/")
    assert compat.load(old["0.8.1"] / "dump_prioritized/storage").batch_size == (6,)


def test_a_key_cannot_lead_out_of_the_folder():
    TensorDict({"x": torch.zeros(1)}).memmap("folder")
    Path("folder/x.memmap").rename("x.memmap")
    meta = json.loads(Path("folder/meta.json").read_text())
    Path("folder/meta.json").write_text(json.dumps({"../x" if key == "x" else key: meta[key] for key in meta}))
    with pytest.raises(StoredDataError, match="missing"):
        compat.load("folder")


def test_foreign_things(refused):
    Path("notes.txt").write_text("cos\ngetcwd\n")
    with zipfile.ZipFile("notes.zip", "w") as archive:
        archive.write("notes.txt")
    Path("folder").mkdir()
    assert "not a file of torch.save" in refused("notes.txt", "new")
    assert "another library's" in refused("notes.zip", "new")
    assert "neither a memmap" in refused("folder", "new")
    assert "no such file" in refused("absent", "new")
    assert "such as torchrl==0.0.3" in refused("--from", "gym==0.21", "notes.txt", "new")


@pytest.mark.parametrize("huge", [0, 2**30])
def test_writing_to_a_loaded_folder_leaves_its_files_alone(monkeypatch, huge):
    monkeypatch.setattr(mapping, "_HUGE", huge)
    TensorDict({"x": torch.ones(10_000)}).memmap("folder")
    compat.load("folder")["x"].zero_()
    assert compat.load("folder")["x"].sum() == 10_000


def test_the_destination_is_replaced_only_when_asked_and_the_source_never(refused):
    folder = unpack("0.1.1", Path.cwd()) / "memmap"
    Path("new").write_text("mine")
    Path("link").symlink_to(folder)
    assert "--overwrite" in refused(folder, "new")
    for destination in (folder, folder / "within", folder.parent, "link"):
        assert "SRC is never changed" in refused("--overwrite", folder, destination)
    Path("results").mkdir()
    Path("results/plot.png").touch()
    assert "holds other things" in refused("--overwrite", folder, "results")
    for name in ("meta.json", "meta.pt", "buffer_metadata.json"):
        Path("results", name).write_text('{"seed": 0}')
        assert "holds other things" in refused("--overwrite", folder, "results")
    assert "no such folder" in refused(folder, "absent/new")
    (folder / "run_meta.json").write_text("kept")
    for _ in range(2):
        assert main(["convert", "--overwrite", str(folder), "new"]) == 0
    assert TensorDict.load_memmap("new").batch_size == (4,) and Path("new/run_meta.json").read_text() == "kept"


@pytest.mark.parametrize(("release", "name"), [("0.1.1", "memmap"), ("0.8.1", "memmap"), ("0.8.1", "dump")])
def test_a_folder_of_data_may_be_replaced(old, release, name):
    destination = unpack(release, Path.cwd()) / name
    assert main(["convert", "--overwrite", str(old["0.1.1"] / "memmap"), str(destination)]) == 0
    assert (TensorDict.load_memmap(destination) == compat.load(old["0.1.1"] / "memmap")).all()


@pytest.mark.parametrize("failure", ["full disk", "SIGTERM"])
def test_a_failure_halfway_leaves_the_destination_as_it_was(old, monkeypatch, failure):
    def pieces(tensor):
        yield b"half"
        if failure == "full disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(copying, "_pieces_of_tensor", pieces)
    Path("new").write_text("mine")
    status = main(["convert", "--overwrite", str(old["0.1.1"] / "memmap"), "new"])
    assert status == (2 if failure == "full disk" else 130)
    assert [each.name for each in Path.cwd().iterdir()] == ["new"] and Path("new").read_text() == "mine"


def test_a_folder_goes_in_pieces_and_tells_its_progress(old, monkeypatch):
    monkeypatch.setattr(copying, "PIECE_BYTES", 7)
    monkeypatch.setattr(copying, "PIECE_STEPS", 3)
    told, source = [], old["0.1.1"] / "memmap"
    converting.convert(Reading(source), Path("new"), progress=lambda *both: told.append(both))
    done = [0, *(each for each, _ in told)]
    assert max(np.diff(done)) == 7 and {total for _, total in told} == {done[-1]}
    assert (TensorDict.load_memmap("new") == compat.load(source)).all()


def test_the_examples_in_the_docs(capsys):
    page = (Path(__file__).parents[2] / "docs/stored-data.md").read_text("utf-8")
    os.chdir(unpack("0.0.2a0", Path.cwd()))
    command, _, output = re.search(r"```console\n\$ rl-migrate (.*?)```", page, re.S)[1].partition("\n")
    assert main(command.split()) == 0
    assert capsys.readouterr().out == output
    examples = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S))
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "page", None, 0))
    assert results.attempted and not results.failed


def test_a_packed_dump_is_copied_but_not_taken_for_transitions():
    buffer = data.ReplayBuffer(storage=data.LazyTensorStorage(8), checkpointer=data.FlatStorageCheckpointer())
    buffer.extend(pendulum().rollout(4))
    buffer.dumps("dump")
    with pytest.raises(StoredDataError, match=r"read it with the buffer's loads"):
        compat.load("dump")
    assert main(["convert", "dump", "new"]) == 0
    assert snapshot(Path("new")) == snapshot(Path("dump"))
