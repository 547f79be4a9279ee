import pytest

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project.discovery import discover
from rl_migrate.codemods.project.settings import Settings, read_settings


def write_table(folder, body, encoding="utf-8"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text(f"[tool.rl-migrate]\n{body}\n", encoding=encoding)
    return (folder / "pyproject.toml").resolve()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_reads_the_keys(tmp_path, encoding):
    body = """# café
        from = ["gym==0.21", "torchrl==0.5"]
        to = "torchrl>=0.11,<0.12"
        select = "typing, torchrl"
        ignore = ["gym-step"]
        unsafe-fixes = true
        jobs = 2
    """
    file = write_table(tmp_path, body, encoding)
    options = Options(
        ("gym==0.21", "torchrl==0.5"), ("torchrl>=0.11,<0.12",), ("typing", "torchrl"), ("gym-step",), (), True, 2
    )
    assert read_settings(tmp_path) == Settings(options, file)


def test_the_nearest_file_with_the_table_counts(tmp_path):
    write_table(tmp_path, "jobs = 1")
    file = write_table(tmp_path / "a", "")
    (tmp_path / "a/b").mkdir()
    (tmp_path / "a/b/pyproject.toml").write_text("[tool.ruff]\n")
    assert read_settings(tmp_path / "a/b") == Settings(Options(), file)


@pytest.mark.parametrize(("root", "folder"), [("repo", "repo/.git"), ("site-packages", "site-packages")])
def test_the_search_ends_at_a_repository_or_an_environment(tmp_path, root, folder):
    write_table(tmp_path, "jobs = 1")
    (tmp_path / folder).mkdir(parents=True)
    assert read_settings(tmp_path / root) == Settings(Options(), None)


def test_exclude_is_relative_to_the_settings_file(tmp_path):
    top = tmp_path.resolve() / "my [work]"
    write_table(top, 'exclude = ["sub/old", "/a.py", "gen_*.py", "!gen_keep.py"]')
    root = top / "sub"
    (root / "old").mkdir(parents=True)
    for name in ("a.py", "old/b.py", "gen_x.py", "gen_keep.py"):
        (root / name).touch()
    assert discover([root], root, read_settings(root).options.exclude).targets == (root / "a.py", root / "gen_keep.py")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("unsafe_fixes = true", "unknown setting 'unsafe_fixes'.*did you mean 'unsafe-fixes'"),
        ("zzz = 1", "unknown setting 'zzz'.*the settings are from, to"),
        ('unsafe-fixes = "yes"', "'unsafe-fixes'.*true or false, not 'yes'"),
        ("jobs = 0", "'jobs'.*1 or more"),
        ("jobs = true", "'jobs'.*whole number"),
        ("to = 3.12", "'to'.*a string or a list of strings"),
        ('from = {gym = "0.21"}', "'from'.*a string or a list of strings"),
        ("select = [1]", "'select'.*a string or a list of strings"),
        ("jobs = ", "not valid TOML.*line 2"),
        ("[tool.rl_migrate]", r"\[tool.rl_migrate\] must be spelled"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, body, message):
    write_table(tmp_path, body)
    with pytest.raises(UsageError, match=f"pyproject.toml: .*{message}"):
        read_settings(tmp_path)
