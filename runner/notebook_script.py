"""A notebook as one script. Each cell keeps its lines, and a magic becomes a call of notebook_magics.py."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError, UsageError
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.magics import mask, script_in
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.project.reserved import with_stand_ins
from rl_migrate.codemods.project.syntax import Fault, try_parse
from rl_migrate.runner import notebook_display, notebook_kernel, notebook_magics
from rl_migrate.runner.notebook_kernel import MAGICS, Cells

# IPython runs a cell that is indented as a whole.
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")
_MOST_NAMED = 3
_LONGEST_MAGIC = 60
_LAUNCHER = """\
import sys

from _rl_migrate_notebook_kernel import Cells, run_notebook

del sys.argv[0], sys.path[0]
run_notebook(Cells(**{cells!a}), {runs_shell})
"""


@dataclass
class Written:
    """A module that `%%writefile` cells make."""

    text: str = ""
    lines: list[int] = field(default_factory=list)
    """For each of its lines, the line of the script."""


@dataclass
class NotebookScript:
    cells: Cells = field(default_factory=Cells)
    sources: dict[int, str] = field(default_factory=dict)
    """By cell, as the user wrote them."""
    written: dict[str, Written] = field(default_factory=dict)
    magics: list[tuple[int, str]] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)
    """The lines that do not parse, with the cause."""

    def notes(self, name: str, runs_shell: bool) -> list[str]:
        """What will not run."""
        notes = [f"{self.cells.place(name, line)} does not parse: {cause}." for line, cause in self.faults]
        by_reason: dict[str, list[str]] = {}
        for line, magic in self.magics:
            if reason := notebook_magics.refusal(magic, runs_shell):
                shown = magic if len(magic) <= _LONGEST_MAGIC else magic[:_LONGEST_MAGIC] + "..."
                by_reason.setdefault(reason, []).append(f"`{shown}` ({self.cells.place(name, line)})")
        for reason, places in by_reason.items():
            more = f" and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
            notes.append(f"Not run, {reason}: {', '.join(places[:_MOST_NAMED])}{more}.")
        return notes


def read_notebook(file: Path, name: str | None = None) -> NotebookScript:
    """`name` stands for the file in an error."""
    try:
        script = notebook_script(file.read_bytes())
    except OSError as error:
        raise UsageError(f"{name or file}: {error.strerror}") from None
    except UnreadableError as error:
        line = f":{error.line}" if error.line > 1 else ""
        raise UsageError(f"{name or file}{line}: the notebook cannot be run, since {error.cause}") from None
    if not script.cells.starts:
        raise UsageError(f"{name or file}: the notebook has no cell of Python code")
    return script


def write_launcher(script: NotebookScript, runs_shell: bool, folder: Path) -> Path:
    """A script that any Python runs as `python LAUNCHER NOTEBOOK [ARGS...]`, with nothing installed."""
    folder.mkdir()
    for module in (notebook_display, notebook_kernel, notebook_magics):
        source = Path(str(module.__file__))
        code = source.read_text("utf-8").replace("from rl_migrate.runner.", "from _rl_migrate_")
        (folder / f"_rl_migrate_{source.name}").write_text(code, "utf-8")
    (launcher := folder / "launcher.py").write_text(_LAUNCHER.format(cells=vars(script.cells), runs_shell=runs_shell))
    return launcher


def notebook_script(data: bytes) -> NotebookScript:
    script, lines = NotebookScript(), list[str]()
    stored = json.loads(Document(data).code)["cells"] if Notebook(data).sources else []
    for number, cell in enumerate(stored, 1):
        if cell.get("cell_type") != "code":
            continue
        source, tags = re.sub(r"\r\n?", "\n", "".join(cell["source"])), _tags(cell)
        if not source.strip() or "skip-execution" in tags:
            continue
        script.cells.starts.append((len(lines) + 1, number))
        script.sources[number] = source
        if "raises-exception" in tags:
            script.cells.may_raise.append(number)
        lines += _cell_lines(source, number, len(lines) + 2, script)
    script.cells.text = "\n".join([*lines, ""])
    return script


def _tags(cell: dict[str, object]) -> list[object]:
    metadata = cell.get("metadata")
    tags = metadata.get("tags") if isinstance(metadata, dict) else None
    return tags if isinstance(tags, list) else []


def _cell_lines(source: str, number: int, first: int, script: NotebookScript) -> list[str]:
    """A heading, and then as many lines as the cell has. `first` is the script's line for the cell's first."""
    code = _without_magics(source.encode(), first, script)
    lines = [f"{'if 1:  ' * bool(_INDENTED.match(code))}# cell {number}", *code.split("\n")]
    fault = try_parse(with_stand_ins("\n".join([*lines, ""]).encode()).decode())
    if isinstance(fault, Fault):  # As in Jupyter, the cells before it run.
        at = min(max(fault.line - 1, 1), len(lines) - 1)
        script.faults.append((first + at - 1, fault.cause))
        lines = [f"# cell {number}", *[""] * (len(lines) - 1)]
        lines[at] = f"raise SyntaxError({fault.cause!r})"
    return lines


def _without_magics(source: bytes, first: int, script: NotebookScript) -> str:
    parts, done = list[bytes](), 0
    for start, end in mask(with_stand_ins(source)).hidden:
        line, magic = first + source.count(b"\n", 0, start), source[start:end].decode()
        parts.append(source[done:start])
        is_cell = magic.startswith("%%") and not done
        if is_cell and (end == len(source) or script_in(source)):
            return (b"".join(parts) + _cell_magic(source, start, line, script).encode()).decode()
        done, breaks = end, "\n" * magic.count("\n")
        # All that is hidden of `%time f()` or `%%capture` is the magic's name and options. The code runs once.
        if not is_cell and source[end : end + 1] in (b"", b"\n"):
            magic = magic.replace("\\\n", " ").strip()
            script.magics.append((line, magic))
            is_assigned = bool(source[:start].rpartition(b"\n")[2].strip())
            parts.append(f"{MAGICS}.line({magic!r}, {is_assigned}{breaks})".encode())
    return b"".join([*parts, source[done:]]).decode()


def _cell_magic(source: bytes, start: int, line: int, script: NotebookScript) -> str:
    magic, newline, body = source[start:].decode().partition("\n")
    breaks = "\n" * (newline + body).count("\n")
    body = body.removesuffix("\n") + "\n"
    script.magics.append((line, magic.strip()))
    if (module := script_in(source)) and module.file:
        written = script.written.setdefault(module.file, Written()) if module.appends else Written()
        written.text += body
        written.lines += range(line + 1, line + 1 + body.count("\n"))
        script.written[module.file] = written
    return f"{MAGICS}.cell({magic.strip()!r}, {body!r}){breaks}"
