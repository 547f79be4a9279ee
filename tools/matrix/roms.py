"""Gives the Atari emulator of the running Python its games. The old ones came without, and today's ale-py has them.

Run it as a file, with the cell's own Python, which may be 3.7.
"""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_FOLDERS = {"atari_py": "atari_roms", "ale_py": "roms"}
_WHEEL = ("ale-py==0.12.1", "--no-deps", "--only-binary=:all:", "--python-version=3.12", "--ignore-requires-python")


def main() -> None:
    found = ((importlib.util.find_spec(package), folder) for package, folder in _FOLDERS.items())
    for home in (Path(spec.origin).with_name(folder) for spec, folder in found if spec and spec.origin):
        if not (home / "pong.bin").exists():
            with tempfile.TemporaryDirectory() as scratch:
                subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", scratch, *_WHEEL], check=True)
                for rom in Path(scratch, "ale_py", "roms").glob("*.bin"):
                    shutil.copy(rom, home)


if __name__ == "__main__":
    main()
