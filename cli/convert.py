"""The convert command: checks the call, converts, and says what changed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.cli.parser import Parser
from rl_migrate.cli.progress import progress_bar
from rl_migrate.cli.status import NOTHING_LEFT
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.termination import terminated_as_interrupted
from rl_migrate.codemods.errors import UsageError
from rl_migrate.compat.installed import UnsupportedVersionError, require_version
from rl_migrate.compat.stored.reading import Reading, StoredDataError


@dataclass(frozen=True)
class ConvertCall:
    source: Path
    destination: Path
    release: str | None
    trust: bool
    overwrite: bool


def parse_convert(arguments: Sequence[str]) -> ConvertCall:
    parser = Parser(
        "rl-migrate convert",
        "%(prog)s [--from RELEASE] [--trust] [--overwrite] SRC DST",
        "Copy saved agents, spaces, tensordicts, replay buffers, memmap folders and specs into today's format.",
    )
    add = parser.add_argument
    add("source", metavar="SRC", help="a file or folder; it is not changed")
    add("destination", metavar="DST", help="the file or folder to make")
    meaning = "the release that wrote it, such as torchrl==0.0.3 (default: what the file shows)"
    add("--from", dest="releases", action="append", default=[], metavar="RELEASE", help=meaning)
    add("--trust", action="store_true", help="let the file run any code, as a pickle of your own classes must")
    add("--overwrite", action="store_true", help="replace DST if it exists")
    parsed = parser.parse_all(arguments)
    if "" in (parsed.source, parsed.destination):
        raise UsageError("SRC or DST is empty")
    if len(set(parsed.releases)) > 1:
        raise UsageError("--from takes one release here, that of TorchRL, such as torchrl==0.0.3")
    release = parsed.releases[0] if parsed.releases else None
    return ConvertCall(Path(parsed.source), Path(parsed.destination), release, parsed.trust, parsed.overwrite)


def convert(call: ConvertCall, stdout: Stream, stderr: Stream) -> int:
    try:
        reading = Reading(call.source, call.release, call.trust)
        _check_paths(call)
        require_version("numpy", "1", feature="rl-migrate convert")
        from rl_migrate.compat.stored import gym_files

        with _project_importable(call.trust), terminated_as_interrupted(), progress_bar(stderr) as progress:
            kind = gym_files.convert(reading, call.destination, call.overwrite)
            if kind is None:
                require_version("torchrl", "0.15", feature="rl-migrate convert")
                from rl_migrate.compat.stored import converting

                kind = converting.convert(reading, call.destination, call.overwrite, progress)
    except (StoredDataError, UnsupportedVersionError) as error:
        raise UsageError(str(error)) from error
    except OSError as error:
        raise UsageError(f"{call.destination} was not written: {error}") from error
    stdout.line(f"Wrote {call.destination}, a {kind}.")
    for change in reading.changes or ["nothing needed to change"]:
        stdout.line(f"  {change}")
    for caution in reading.cautions:
        stderr.line(("rl-migrate: warning: ", "yellow"), f"{call.source}: {caution}")
    return NOTHING_LEFT


def _check_paths(call: ConvertCall) -> None:
    source, destination = call.source.resolve(), call.destination.resolve()
    if not source.exists():
        raise UsageError(f"{call.source}: no such file or folder")
    is_same = destination.exists() and source.samefile(destination)
    if is_same or source in destination.parents or destination in source.parents:
        raise UsageError(f"{call.destination} is SRC, or one lies within the other; SRC is never changed")
    if not call.destination.parent.is_dir():
        raise UsageError(f"{call.destination.parent}: no such folder")
    if os.path.lexists(call.destination) and not call.overwrite:
        raise UsageError(f"{call.destination} exists; choose another name, or pass --overwrite")


@contextmanager
def _project_importable(trust: bool) -> Iterator[None]:
    """A trusted pickle may name the classes of the project in the working directory."""
    before = list(sys.path)
    sys.path.extend([str(Path.cwd())] if trust else [])
    try:
        yield
    finally:
        sys.path[:] = before
