import random
from pathlib import Path

import pytest

from rl_migrate.codemods.analysis.comments import comments_on, tokenized_comments
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.project.document import Document

PARTS = [
    "é = 1  # one # two",
    "# alone",
    "x = 'a'  # it's",
    "x = '#'  # after a sign",
    "x = b'#'",
    "x = f'{x:#x}'  # after a format",
    "x = '''\n# no comment\n'''  # one",
    "x = ('a'  # between\n 'b')",
    "x: 'int' = 0  # type: int",
    "pass",
]


@pytest.mark.parametrize("seed", range(10))
def test_they_are_those_that_the_tokenizer_finds(seed):
    choice = random.Random(seed)
    for _ in range(20):
        text = "\n".join(choice.choices(PARTS, k=3)) + choice.choice(["", "\n"])
        document = Document(text.replace("\n", choice.choice(["\n", "\r\n", "\r"])).encode())
        lines = set(choice.sample(range(1, len(document.line_starts)), 2))
        expected = [each for each in tokenized_comments(document) if document.line_of(each[0]) in lines]
        assert comments_on(document, Module(Path("a.py"), document).index, lines) == expected
