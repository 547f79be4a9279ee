"""Runs a command in a mount namespace of its own, where writes to some folders go to a layer above them.

    mounting.py LAYERS [COMMAND...]

The file `folders` in LAYERS lists them. If one cannot be covered, the command does not run.
This imports nothing of ours.
"""

from __future__ import annotations

import ctypes
import os
import re
import shutil
import sys
from pathlib import Path

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_REC, _MS_SLAVE = 0x4000, 0x80000


def main(layers: Path, command: list[str]) -> None:
    folders = [Path(os.fsdecode(each)) for each in (layers / "folders").read_bytes().split(b"\0")]
    here, user, group = Path.cwd(), os.geteuid(), os.getegid()
    # In a user namespace, root would lose its rights to other users' files.
    _call("unshare", _CLONE_NEWNS | (_CLONE_NEWUSER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text, "ascii")
    _call("mount", None, b"/", None, ctypes.c_ulong(_MS_REC | _MS_SLAVE), None)  # No other process sees what follows.
    for point in _mount_points():
        if not set(folders).isdisjoint(point.parents):
            raise OSError(f"a layer would hide what is mounted on {point}")
    for number, folder in enumerate(folders):
        _cover(folder, layers / str(number), "userxattr" if user else "redirect_dir=on")
    os.chdir(here)  # Until now it was the folder beneath the layer.
    if command:
        os.execv(command[0], command)


def _cover(folder: Path, layer: Path, option: str) -> None:
    parts = {"lowerdir": folder, "upperdir": layer / "upper", "workdir": layer / "work"}
    parts["upperdir"].mkdir(parents=True)
    parts["workdir"].mkdir()
    shutil.copymode(folder, parts["upperdir"])
    # By descriptor, since a path may hold the commas and colons that part the options.
    opened = {name: os.open(path, os.O_RDONLY) for name, path in parts.items()}
    options = ",".join([option, *(f"{name}=/proc/self/fd/{descriptor}" for name, descriptor in opened.items())])
    _call("mount", b"overlay", bytes(folder), b"overlay", ctypes.c_ulong(0), options.encode())
    for descriptor in opened.values():
        os.close(descriptor)


def _mount_points() -> list[Path]:
    escaped = [line.split(b" ")[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    return [Path(os.fsdecode(re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), each))) for each in escaped]


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2:])
    except OSError as error:
        print(f"{' '.join(sys.argv[2:3])}: {error.strerror or error}", file=sys.stderr)
        sys.exit(127)
