"""`async` as a name, which Python has refused since 3.7. A stand-in of the same length lets such code be parsed."""

from __future__ import annotations

import re

STAND_IN = "asYnC"
_AS_NAME = rb"\basync\b(?![\s\\]+(?:def|for|with)\b)"
_IS_GIVEN = re.compile(rb"\basync\s*=|[(,]\s*async\s*[,):]")
_STRINGS = (rb"%s(?:[^\\]|\\.)*?%s" % (quote, quote) for quote in (b'"""', b"'''", b'"', b"'"))
_TOKEN = re.compile(b"|".join([rb"#[^\r\n]*", *_STRINGS, _AS_NAME]), re.DOTALL)


def with_stand_ins(code: bytes) -> bytes:
    """Strings and comments stay as they are."""
    if b"async" not in code or not _IS_GIVEN.search(code) or STAND_IN.encode() in code:
        return code
    return _TOKEN.sub(lambda token: STAND_IN.encode() if token[0] == b"async" else token[0], code)


def without_stand_ins(code: bytes, original: bytes) -> bytes:
    return code if STAND_IN.encode() in original else code.replace(STAND_IN.encode(), b"async")
