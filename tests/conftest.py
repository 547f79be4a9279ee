import re
import textwrap

import pytest

from rl_migrate.codemods import migrate

TODO = re.compile(r"  # rl-migrate: todo\[[^]]*\] from( [\w-]+[=<>][\w.,=<>]+)+")

COPY = re.compile(
    r"\n\n# Copied by rl-migrate .*\n(?:def|class) .*\n(?:\n*(?:    |\)).*\n)+(?:\n(?=\n(?!def|class|[#@])))?"
)


class Project:
    """A project on disk. Every migration is run twice, and the second run must change nothing and forget nothing."""

    def __init__(self, root):
        self.root = root
        self.report = None

    def write(self, files):
        for name, text in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())

    def read(self, name="main.py", todos=False):
        text = (self.root / name).read_bytes().decode()
        return text if todos else TODO.sub("", text)

    def without_copies(self, name="main.py"):
        """The file without the helpers that were copied into it, and without the imports that only they use."""
        text, count = COPY.subn("", self.read(name))
        for match in re.finditer(r"^(?:from \S+ )?import (?:\S+ as )?(\w+)\n", text if count else "", re.M):
            if len(re.findall(rf"\b{match[1]}\b", text)) == 1:
                text = text.replace(match[0], "")
        return text.lstrip("\n")

    def migrate(self, files, paths=".", **options):
        """`files` maps names to texts, or is the text of main.py."""
        self.write(files if isinstance(files, dict) else {"main.py": files})
        self.report = migrate(paths, **options)
        assert self.report.failures == ()
        again = migrate(paths, write=False, **options)
        assert [change.after.decode(change.encoding) for change in again.changes] == []
        first, second = ({(each.path, each.rule) for each in run.remaining} for run in (self.report, again))
        assert first - second == set(), "the second run forgot a finding"
        return self

    def rewrites(self, before, after, **options):
        assert self.migrate(before, **options).read() == textwrap.dedent(after).lstrip("\n")
        return self

    def leaves(self, code, **options):
        """No change and no finding."""
        assert self.migrate(code, **options).report.changes == ()
        assert self.report.findings == ()

    @property
    def left(self):
        return [(finding.line, finding.rule, finding.kind) for finding in self.report.remaining]


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "setup.cfg").touch()
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
