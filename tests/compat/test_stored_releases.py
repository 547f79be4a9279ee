"""Files that real releases wrote load on the newest, and the table in the docs says which need it."""

import pickle
import re
import warnings
from pathlib import Path

import pytest

from rl_migrate import compat
from rl_migrate.cli.main import main
from tests.compat.stored.archives import RELEASES, names_in, snapshot, unpack

pytestmark = pytest.mark.stack
pytest.importorskip("torchrl")

from tests.compat.torchrl_stack import before  # noqa: E402

if not before("0.15"):
    import torch
    from tensordict import TensorDict

    from tests.compat.stored.checks import CHECKS, KINDS, Recording, networks

FILES = [(release, name) for release in RELEASES for name in names_in(release)]
PAGE = Path(__file__).parents[2] / "docs/stored-data.md"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {release: unpack(release, tmp_path_factory.mktemp("recorded")) for release in RELEASES}


def torchrl_load(path):
    if path.is_dir():
        return path if path.name.startswith("dump") else TensorDict.load_memmap(path)
    if path.suffix == ".bin":
        return TensorDict.from_consolidated(path)
    return pickle.loads(path.read_bytes()) if path.suffix == ".pkl" else torch.load(path, weights_only=False)


@pytest.mark.refusal
@pytest.mark.skipif(not before("0.15"), reason="works here")
def test_an_earlier_release_is_refused():
    with pytest.raises(compat.UnsupportedVersionError, match=r"compat\.load needs torchrl>=0\.15"):
        compat.load("anything.pt")


@pytest.mark.newest
@pytest.mark.filterwarnings("error::rl_migrate.compat.StoredDataWarning")
@pytest.mark.parametrize(("release", "name"), FILES)
def test_it_loads_without_being_told_the_release(folders, release, name):
    was = snapshot(folders[release] / name)
    CHECKS[name](Recording(folders[release], compat.load, compat.load_state_dict))
    assert snapshot(folders[release] / name) == was


@pytest.mark.newest
@pytest.mark.parametrize(("release", "name"), FILES)
def test_torchrl_reads_the_converted_copy_and_converting_again_changes_no_value(folders, release, name, tmp_path):
    def converted(path):
        for step in ("once", "twice"):
            (tmp_path / step).mkdir()
            assert main(["convert", "--from", f"torchrl=={release}", str(path), str(tmp_path / step / name)]) == 0
            path = tmp_path / step / name
        return torchrl_load(path)

    was = snapshot(folders[release] / name)
    CHECKS[name](Recording(folders[release], converted, compat.load_state_dict))
    assert snapshot(folders[release] / name) == was


def entry(folder, names):
    if not (names := [each for each in names if each in names_in(folder.name)]):
        return "-"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in names:
                CHECKS[name](Recording(folder, torchrl_load, lambda module, state: module.load_state_dict(state)))
    except Exception:
        return "converted"
    return "as is"


@pytest.mark.newest
def test_the_table(folders):
    section = PAGE.read_text("utf-8").partition("## By release")[2].partition("\n## ")[0]
    header, _, *rows = (line.split(" | ") for line in re.findall(r"^\| ?(.*?) ?\|$", section, re.M))
    assert header[1:] == RELEASES
    assert [kind for kind, *_ in rows] == list(KINDS)
    rows = [row for row in rows if "prioritized" not in row[0] or networks.has_segment_trees()]
    assert rows == [[kind, *(entry(each, KINDS[kind][1]) for each in folders.values())] for kind, *_ in rows]
