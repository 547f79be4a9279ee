"""Imports the modules that it is given, then runs each request on standard input in a fork, as `python ARGS...` would.

A request is a line of JSON. The answer is a line with the exit status.
"""

import importlib
import json
import os
import runpy
import signal
import sys
from contextlib import suppress
from pathlib import Path


def serve(modules):
    """Returns only in a fork, so that the program ends as any other does: threads are joined and atexit runs."""
    answers = os.dup(1)
    os.dup2(2, 1)
    for module in modules:
        importlib.import_module(module)
    sys.stdout.flush()
    for line in sys.stdin:
        request = json.loads(line)
        if (child := os.fork()) == 0:
            os.close(answers)
            os.setpgid(0, 0)
            return request
        _, status = os.waitpid(child, 0)
        with suppress(ProcessLookupError):  # Workers that the program left behind.
            os.killpg(child, signal.SIGKILL)
        os.write(answers, b"%d\n" % os.waitstatus_to_exitcode(status))
    sys.exit()


def run(cwd, arguments, stdout, stderr, timeout):
    signal.alarm(timeout)
    for descriptor, file in enumerate([os.devnull, stdout, stderr]):
        os.dup2(os.open(file, os.O_RDWR), descriptor)
    os.chdir(cwd)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path.insert(0, str(Path.cwd()))
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
        runpy.run_path(str(Path(arguments[0]).resolve()), run_name="__main__")


if __name__ == "__main__":
    del sys.path[0]
    run(**serve(sys.argv[1:]))
