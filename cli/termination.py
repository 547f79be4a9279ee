"""Lets a command tidy up when a scheduler ends it."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def terminated_as_interrupted() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that no half-written copy or record is left."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        yield
