"""Records expected.txt: what each program prints on its old stack."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from legacy_tests.program import Program, output_of


def record(program: Program, python: str) -> str | None:
    """Gives the reason if nothing was recorded."""
    try:
        first, second = _run_copy(program, python), _run_copy(program, python)
    except (OSError, subprocess.SubprocessError) as error:
        return str(error)
    if not first:
        return "it prints nothing"
    if first != second:
        return "two runs print different things"
    program.expected_file.write_bytes("".join(f"{line}\n" for line in first).encode())
    return None


def _run_copy(program: Program, python: str) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        return output_of(program.copy_into(Path(scratch)), python)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m legacy_tests.record", description=__doc__)
    parser.add_argument("--python", required=True, help="an interpreter with the program's requirements.txt installed")
    parser.add_argument("programs", nargs="+", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    python = shutil.which(arguments.python)
    if python is None:
        parser.error(f"--python: {arguments.python} is not a program")
    status = 0
    for folder in arguments.programs:
        # Not resolved: the link is what makes it the virtual environment's interpreter.
        if reason := record(Program(folder), str(Path(python).absolute())):
            print(f"{folder}: not recorded: {reason}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
