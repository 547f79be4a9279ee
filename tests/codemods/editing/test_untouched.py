from pathlib import Path

import pytest

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.untouched import untouched_blocks
from rl_migrate.codemods.project.document import Document, Splice, spliced

CODE = b"""\
top = 0
@outer
class A(base):
    @inner
    def f(head):
        return body
    def g(): return 1
async def h(other):
    global shared
"""
DECLARING = b"async def h(other):\n    global shared\n"


@pytest.mark.parametrize(
    ("edited", "checked"),
    [
        (b"top", b"pass\n"),
        (b"outer", b"@outer\nclass A(base):\n    pass\n"),
        (b"inner", b"@outer\nclass A(base):\n    @inner\n    def f(head):\n        pass\n    pass\n"),
        (b"head", b"@outer\nclass A(base):\n    @inner\n    def f(head):\n        pass\n    pass\n"),
        (b"body", b"@outer\nclass A(base):\n    @inner\n    def f(head):\n        return body\n    pass\n"),
        (b"other", b"pass\n"),
    ],
)
def test_only_what_an_edit_cannot_break_is_left_out(edited, checked):
    start = CODE.index(edited)
    blanks = untouched_blocks(Module(Path("a.py"), Document(CODE)), [Splice(start, start + len(edited), b"x")])
    assert spliced(CODE, sorted(blanks)) == b"top = 0\n" + checked + DECLARING


def test_blocks_beside_an_edit_are_left_out_but_no_branch_of_its_own():
    code = b"if a:\n    for b in c:\n        d\n    edited\nelif e:\n    with f:\n        g\n"
    start = code.index(b"edited")
    blanks = untouched_blocks(Module(Path("a.py"), Document(code)), [Splice(start, start + 6, b"x")])
    assert spliced(code, sorted(blanks)) == b"if a:\n    pass\n    edited\nelif e:\n    pass\n"
