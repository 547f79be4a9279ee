"""The `undo` command."""

from __future__ import annotations

from pathlib import Path

from rl_migrate.cli.status import FAILED, NOTHING_LEFT, WORK_LEFT
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.wording import counted, label
from rl_migrate.codemods.writing.undoing import undo


def undo_last_rewrite(path: str, keep_edited: bool, stdout: Stream, stderr: Stream) -> int:
    undone = undo(Path(path), keep_edited=keep_edited)
    if undone.is_refused:
        for file in undone.edited:
            stderr.error(f"{label(file)}: edited, moved or deleted since the rewrite")
        stderr.error("nothing was put back; `rl-migrate undo --keep-edited` puts back the other files")
        return FAILED
    for file in undone.restored:
        stdout.line(("restored ", "green"), label(file))
    for file in undone.edited:
        archive, member = undone.originals[file]
        note = f" (edited, moved or deleted since the rewrite; what it held before is {member} in {label(archive)})"
        stdout.line(("kept     ", "yellow"), label(file), (note, "dim"))
    stdout.line(f"Put back {counted(len(undone.restored), 'file')}.")
    if undone.earlier:
        stdout.line(f"Run `rl-migrate undo` again to go further back: {counted(undone.earlier, 'rewrite')} left.")
    for home in map(label, undone.elsewhere):
        stdout.line((f"The same rewrite is still in place in {home}. Run `rl-migrate undo` there too.", "yellow"))
    return WORK_LEFT if undone.edited or undone.elsewhere else NOTHING_LEFT
