"""No run changes either tree, behind overlays and in copies."""

import os
import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from rl_migrate.runner.verify.isolation import copies
from rl_migrate.runner.verify.isolation.overlays import Overlays

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and a shell")
PLAY = "import os, sys, walk\nfrom pathlib import Path\nwalk.play(3)\n"


@pytest.fixture(params=["overlays", "copies"])
def way(request, monkeypatch, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    if request.param == "copies":
        monkeypatch.setattr(Overlays, "is_possible", lambda self: False)
    elif not Overlays([scratch], tmp_path_factory.mktemp("probe") / "layers").is_possible():
        pytest.skip("this system allows no overlay mounts")
    yield request.param
    assert list(scratch.iterdir()) == []


def only(name):
    return pytest.mark.parametrize("way", [name], indirect=True)


def write(trees, script, files=("model",)):
    trees.write(PLAY + textwrap.dedent(script))
    for file in (Path(tree, name) for tree in ("old", "new") for name in files):
        file.parent.mkdir(exist_ok=True)
        file.write_text("trained!")


def state():
    statuses = {path: path.lstat() for path in Path().rglob("*")}
    return {path: (each.st_mode, each.st_ino, each.st_size, each.st_ctime_ns) for path, each in statuses.items()}


def verify_unchanged(trees, **options):
    before = state()
    trees.verify(**options)
    assert state() == before
    return trees


@pytest.mark.parametrize("python", [sys.executable, None], ids=["old python", "shims"])
def test_each_run_starts_from_the_tree_and_sees_its_own_writes(trees, way, python):
    script = """
        import compileall, mmap, shutil, sqlite3, subprocess
        assert not os.path.exists("made")
        assert {Path(each).read_text() for each in ("model", "mapped", "shell", "gone", "logs/a")} == {"trained!"}
        Path(__file__).resolve().with_name("model").write_text("lost")
        with open("mapped", "r+b") as stream:
            mmap.mmap(stream.fileno(), 0)[:4] = b"lost"
        subprocess.run('echo lost > "$PWD/shell"; rm gone; chmod 0 kept', shell=True, check=True)
        sqlite3.connect("made").execute("create table a (b)")
        compileall.compile_file("walk.py", quiet=1)
        shutil.rmtree("logs")
        os.mkdir("logs", 0o500)
        assert {Path(each).read_text()[:4] for each in ("model", "mapped", "shell")} == {"lost"}
    """
    write(trees, script, ["model", "mapped", "shell", "gone", "kept", "logs/a"])
    verify_unchanged(trees, python=python).is_identical(3)


@pytest.mark.stack
def test_torch_and_numpy_write_from_c(trees, way):
    pytest.importorskip("torch")
    write(
        trees, "import numpy, torch\nnumpy.memmap('data', mode='r+')[:] = 0\ntorch.save(1, 'model')", ["data", "model"]
    )
    verify_unchanged(trees).is_identical(3)


def test_absolute_paths_and_links_lead_to_no_original(trees, way, tmp_path, monkeypatch):
    script = f"""
        given = [sys.argv[1].partition("=")[2], sys.argv[2], os.environ["MODEL"], "{tmp_path}/new/model"]
        for path in [*given, "../old/model", "../alias/model", "best", "store/model", "single", "hard"]:
            assert os.system(f"echo lost >> '{{path}}'") == 0
        print(Path("../new/model").read_text(), Path("store/model").read_text(), Path("../beside").read_text())
    """
    write(trees, script)
    for name in ("store/model", "files/single", "beside"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("trained!")
    Path("alias").symlink_to("new")
    for tree in ("old", "new"):
        os.link("beside", f"{tree}/hard")
        for name, target in {"best": tmp_path / "new/model", "store": "../store", "single": "../files/single"}.items():
            Path(tree, name).symlink_to(target)
    monkeypatch.setenv("MODEL", f"{tmp_path}/old/model")
    arguments = ("main.py", f"--save={tmp_path}/new/model", f"{tmp_path}/alias/model")
    verify_unchanged(trees, script=arguments).is_identical(3)


def test_a_tree_inside_the_other_with_odd_signs_in_its_name(trees, way, tmp_path, monkeypatch):
    (home := tmp_path / "a b,c:d").mkdir()
    monkeypatch.chdir(home)
    write(trees, "Path('model').write_text('lost'); Path(sys.argv[1]).write_text('lost')")
    Path("old").rename("new/before")
    Path("old").symlink_to("new/before")
    verify_unchanged(trees, script=("main.py", str(home / "new/model"))).is_identical(3)


def test_an_editable_install_writes_to_no_original(trees, way, tmp_path):
    script = f"sys.path.insert(0, os.path.join({str(tmp_path)!r}, Path.cwd().name, 'src'))\nimport agent"
    write(trees, script, ["src/model"])
    for tree in ("old", "new"):
        Path(tree, "src/agent.py").write_text(
            "import os\nassert not os.system(f'rm {os.path.dirname(__file__)}/model')"
        )
    verify_unchanged(trees).is_identical(3)


def test_a_folder_of_the_tree_can_be_renamed(trees, way):
    write(trees, "os.rename('logs', 'earlier')\nprint(os.listdir('earlier'))", ["logs/a"])
    verify_unchanged(trees).is_identical(3)


def test_paths_are_the_users_own_and_make_no_difference(trees, way, tmp_path):
    trees.write(f"{PLAY}print(os.getcwd(), os.path.abspath(__file__), '{tmp_path}/new/model')").verify().is_identical(3)
    for ending, path in ((", 2)", "old 1"), (", 1); 1 / 0", "new/main.py")):
        trees.write(f"{PLAY}print(os.getcwd(), 1)", (", 1)", ending)).verify("--report", "page.html")
        for text in (trees.output, Path("page.html").read_text("utf-8")):
            assert f"{tmp_path}/{path}" in text
            assert tempfile.gettempdir() not in text


@only("overlays")
def test_data_that_is_only_read_is_not_copied(trees, way):
    script = f"""
        assert open("data", "rb").read(8) == b"trained!"
        walked = os.walk({tempfile.gettempdir()!r})
        assert sum(os.lstat(f"{{top}}/{{each}}").st_size for top, _, names in walked for each in names) < 10**7
    """
    write(trees, script, ["data"])
    for tree in ("old", "new"):
        os.truncate(f"{tree}/data", 5 * 10**9)
    verify_unchanged(trees).is_identical(3)


@only("copies")
def test_data_is_copied_once_for_the_three_runs_and_read_only_data_never(trees, way, monkeypatch):
    write(trees, "assert os.path.getsize('fixed/data') == os.path.getsize('data')", ["data", "fixed/data"])
    for file in Path().rglob("data"):
        os.truncate(file, copies.SMALL_BYTES + 1)
    cloned, clone, access = [], copies.clone, os.access
    monkeypatch.setattr(copies, "clone", lambda file, copy: cloned.append(file) or clone(file, copy))
    # Root may write whatever its mode is.
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not ("fixed" in str(path) and mode & 2))
    verify_unchanged(trees).is_identical(3)
    assert [file.parent.name for file in cloned if file.name == "data"] == ["new", "old"]


@only("copies")
def test_without_room_for_the_copies_nothing_runs(trees, way, monkeypatch):
    write(trees, "Path('model').unlink()")
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage._replace(free=0))
    assert (verify_unchanged(trees).status, "Set TMPDIR" in trees.errors) == (2, True)


def test_a_path_that_the_script_puts_together(trees, way, tmp_path):
    write(trees, f"Path({str(tmp_path)!r}, 'new', 'model').write_text('lost')")
    verify_unchanged(trees)
    assert "this is the original" in trees.output if way == "copies" else trees.status == 0


@only("copies")
def test_a_write_that_gets_past_the_copies_is_named(trees, way, tmp_path):
    write(trees, f"os.system('cd {tmp_path} && echo lost > new/model')")
    assert f"{tmp_path}/new/model changed during the runs" in trees.verify().output


def test_a_temporary_folder_inside_a_tree_is_refused(trees, monkeypatch, tmp_path):
    write(trees, "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "new"))
    assert (verify_unchanged(trees).status, "set TMPDIR" in trees.errors) == (2, True)
