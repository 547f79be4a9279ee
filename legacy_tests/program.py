"""A folder in programs/: a whole old program, and the files that say what is expected of it."""

from __future__ import annotations

import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

TIMEOUT = 300

_ABOUT_THE_PROGRAM = ("expected.txt", "finding.txt", "flags", "gone.txt", "modes", "unpinned.txt")


@dataclass(frozen=True)
class Program:
    folder: Path

    @property
    def expected_file(self) -> Path:
        """What main.py printed on its old stack."""
        return self.folder / "expected.txt"

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def expected(self) -> list[str]:
        return self.expected_file.read_text("utf-8").splitlines()

    @property
    def requirements(self) -> dict[str, str]:
        """The release of each package in its old stack."""
        stated = [*self._lines("requirements.txt"), *self._lines("unpinned.txt")]
        lines = [line.partition("#")[0].strip() for line in stated]
        pins = [line.partition("==") for line in lines if line]
        if not pins or not all(release for _, _, release in pins):
            raise ValueError(f"{self.folder / 'requirements.txt'} must hold lines of the form name==release")
        return {package.strip().lower(): release.strip() for package, _, release in pins}

    @property
    def flags(self) -> list[str]:
        return shlex.split("\n".join(self._lines("flags")), comments=True)

    @property
    def gone(self) -> list[str]:
        """Texts that the migrated code must not hold."""
        return self._lines("gone.txt")

    @property
    def reported(self) -> list[str]:
        """Texts of lines that cannot be rewritten, and must have a finding."""
        return self._lines("finding.txt")

    def allows(self, mode: str) -> bool:
        modes = self._lines("modes")
        return not modes or mode in modes

    def copy_into(self, parent: Path) -> Path:
        left_out = shutil.ignore_patterns("__pycache__", *_ABOUT_THE_PROGRAM)
        return shutil.copytree(self.folder, parent / "project", ignore=left_out, copy_function=shutil.copyfile)

    def _lines(self, name: str) -> list[str]:
        file = self.folder / name
        return list(filter(None, file.read_text("utf-8").splitlines())) if file.exists() else []


def all_programs() -> list[Program]:
    return [Program(main.parent) for main in sorted(Path(__file__).with_name("programs").glob("*/main.py"))]


def output_of(copy: Path, python: str) -> list[str]:
    """Raises CalledProcessError. Standard error is not captured, so that a traceback is seen."""
    result = subprocess.run(
        [python, "-X", "utf8", "main.py"],
        cwd=copy,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        timeout=TIMEOUT,
        check=True,
    )
    return printed_lines(result.stdout)


def printed_lines(output: str) -> list[str]:
    # TorchRL logs to standard output, with the time.
    return [line for line in output.splitlines() if "[torchrl]" not in line]
