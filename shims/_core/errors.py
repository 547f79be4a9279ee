"""Errors that keep their advice."""

import dis
from types import FrameType


def missing_name(frame: FrameType, message: str) -> Exception:
    """A `from` import would put its own words in the place of an AttributeError's."""
    is_import = dis.opname[frame.f_code.co_code[frame.f_lasti]] == "IMPORT_FROM"
    return ImportError(message) if is_import else AttributeError(message)
