"""Runs a command until it ends or standard input closes, and then kills all that it started.

This is a process of its own, so that it does so even if rl-migrate is killed. It imports nothing of ours.
"""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_FOR_TIDYING = 2


def main(command: list[str]) -> int:
    # Orphans then become our children, also those that have left the process group.
    adopts = sys.platform == "linux" and ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return 127

    def stop_when_told() -> None:
        os.read(0, 1)
        _kill(child, whole_group=not adopts)

    threading.Thread(target=stop_when_told, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: _kill(child, whole_group=not adopts))
    status = child.wait()
    if adopts:
        _kill_orphans()
    _kill(child, whole_group=True)
    return 128 - status if status < 0 else status


def _kill(child: subprocess.Popen[bytes], whole_group: bool) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            if child.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        elif whole_group:
            os.killpg(child.pid, signal.SIGKILL)
        else:
            child.kill()


def _kill_orphans() -> None:
    patience = time.monotonic() + _SECONDS_FOR_TIDYING
    while True:
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        if time.monotonic() > patience + 30:  # One is stuck in the kernel, or is not ours to kill.
            return
        for pid in _children():
            with suppress(OSError):
                # multiprocessing's tracker frees the shared memory of the dead, and then ends by itself.
                if (
                    time.monotonic() > patience
                    or b"_tracker import main" not in Path(f"/proc/{pid}/cmdline").read_bytes()
                ):
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)


def _children() -> list[int]:
    children = []
    for name in filter(str.isdecimal, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError, IndexError):
            if int(Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
