import io

import pytest

from rl_migrate.cli.arguments import parse_rewrite
from rl_migrate.cli.outcome import Outcome
from rl_migrate.cli.streams import Stream
from rl_migrate.codemods.report import Report


class Screen(io.TextIOWrapper):
    def __init__(self, terminal, encoding):
        super().__init__(io.BytesIO(), encoding, newline="", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal

    @property
    def text(self):
        return self.buffer.getvalue().decode(self.encoding)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    for variable in ("NO_COLOR", "FORCE_COLOR", "GITHUB_ACTIONS", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make_stream():
    """A Stream whose output is read back from `.file.text`."""
    return lambda terminal=False, encoding="utf-8": Stream(Screen(terminal, encoding))


@pytest.fixture
def make_outcome():
    def make_outcome(*arguments, findings=(), changes=(), versions=(), files=5, **others):
        return Outcome(parse_rewrite(arguments or ["."]), Report(findings, changes, versions, files, **others))

    return make_outcome
