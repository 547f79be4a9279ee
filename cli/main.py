"""The entry point: picks the command, and turns every way of failing into a line and an exit status."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rl_migrate.cli.arguments import parse_doctor, parse_rewrite, parse_rules, parse_undo
from rl_migrate.cli.status import FAILED, INTERRUPTED, NOTHING_LEFT
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.version import installed_version
from rl_migrate.codemods.errors import UsageError


def main(argv: Sequence[str] | None = None) -> int:
    stdout, stderr = Stream(sys.stdout), Stream(sys.stderr)
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv, stdout, stderr, owns_process=argv is None)
        stdout.flush()
    except UsageError as error:
        return _give_up(FAILED, str(error), stdout, stderr)
    except KeyboardInterrupt:
        return _give_up(INTERRUPTED, "interrupted", stdout, stderr)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        return _give_up(FAILED, None, stdout, stderr)
    except OSError as error:
        return _give_up(FAILED, str(error), stdout, stderr)
    except Exception as error:
        return _give_up(FAILED, _describe_bug(error), stdout, stderr)
    return status


def _dispatch(arguments: Sequence[str], stdout: Stream, stderr: Stream, *, owns_process: bool) -> int:
    command = arguments[0] if arguments else None
    # The commands are imported late, so that --help, --version and a wrong call answer at once.
    try:
        if command == "rules":
            name = parse_rules(arguments[1:])
            from rl_migrate.cli.explain import show_rules

            show_rules(name, stdout)
            return NOTHING_LEFT
        if command == "undo":
            path, keep_edited = parse_undo(arguments[1:])
            from rl_migrate.cli.undo import undo_last_rewrite

            return undo_last_rewrite(path, keep_edited, stdout, stderr)
        if command == "doctor":
            python = parse_doctor(arguments[1:])
            from rl_migrate.cli.doctor import doctor

            return doctor(python, stdout)
        if command == "run":
            from rl_migrate.cli.run import parse_run, run

            return run(parse_run(arguments[1:]), stderr)
        if command == "verify":
            from rl_migrate.cli.verify import verify_command

            return verify_command(arguments[1:], stdout, stderr)
        if command == "convert":
            from rl_migrate.cli.convert import convert, parse_convert

            return convert(parse_convert(arguments[1:]), stdout, stderr)
        call = parse_rewrite(arguments)
    except SystemExit:  # How argparse ends --help.
        return NOTHING_LEFT
    if call.version:
        stdout.line(f"rl-migrate {installed_version()}")
        return NOTHING_LEFT
    if owns_process:  # Looking for garbage among all that a rewrite loads takes a tenth of its time.
        gc.disable()
        atexit.register(gc.freeze)
    from rl_migrate.cli.rewrite import rewrite

    return rewrite(call, stdout, stderr)


def _describe_bug(error: Exception) -> str:
    import traceback

    origin = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"a bug in rl-migrate {installed_version()} ended the run; please report it: "
        f"{type(error).__name__}: {error} ({Path(origin.filename).name}, line {origin.lineno})"
    )


def _give_up(status: int, message: str | None, stdout: Stream, stderr: Stream) -> int:
    _flush_or_drop(stdout)
    if message is not None:
        with suppress(OSError):
            stderr.error(message)
    _flush_or_drop(stderr)
    return status


def _flush_or_drop(stream: Stream) -> None:
    try:
        stream.flush()
    except OSError:
        # Python flushes once more as it exits, and would print that failure.
        if stream.file is not None:
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.file.fileno())
