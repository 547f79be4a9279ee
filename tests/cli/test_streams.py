import pytest

from rl_migrate.cli.streams import printable


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("café\t[bold]x[/] a::b ## c", "café\t[bold]x[/] a::b ## c"),
        ("\x1b[2J\x9b\x07", r"\x1b[2J\x9b\x07"),
        ("a\r\n::error::b", r"a\r\n::error::b"),
        ("  ::error::b", r"  :\x3aerror::b"),
        ("a ##[error]b ###vso[task]", r"a \x23#[error]b #\x23#vso[task]"),
        ("a\u202eb", r"a\u202eb"),
        ("caf\udce9.py", r"caf\xe9.py"),
    ],
)
def test_printable(text, expected):
    assert printable(text) == expected


def test_a_character_that_the_encoding_lacks_is_escaped(make_stream):
    stream = make_stream(encoding="ascii")
    stream.line("café")
    assert stream.file.text == "caf\\xe9\n"


@pytest.mark.parametrize(
    ("terminal", "environment", "coloured"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"NO_COLOR": "1"}, False),
        (True, {"TERM": "dumb"}, False),
        (False, {"FORCE_COLOR": "1"}, True),
        (False, {"FORCE_COLOR": "0"}, False),
        (False, {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
    ],
)
def test_colour(make_stream, monkeypatch, terminal, environment, coloured):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    stream = make_stream(terminal)
    stream.line(("a", "red"))
    assert stream.file.text == ("\x1b[31ma\x1b[0m\n" if coloured else "a\n")
