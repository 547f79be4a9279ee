import os
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

from rl_migrate.cli.verify_chart import chart

MARKUP = "</code></pre><img id=planted><script>document.title = 1</script>"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(trees):
    trees.write(f"import walk\nwalk.play(35)\nprint('{MARKUP}\\x1b[2J', 1)\n", (", 1)", ", 2)"))
    if os.name == "posix":
        Path("new/<img>.py").write_text("x = 1\n")
    trees.verify("--report", "report.html", script=("main.py", MARKUP)).parts("after step 35, in printed text")
    assert "\x1b" not in trees.output
    return Path("report.html").absolute()


def check(page):
    assert page.tags.count("polyline") == 2
    assert {"img", "script", "link", "iframe"}.isdisjoint(page.tags)
    assert {"src", "href", "id"}.isdisjoint(page.attributes)
    for part in ("Different", f"{MARKUP}\\x1b[2J 1", "main.py:3", f"+print('{MARKUP}", "The return of each episode"):
        assert part in page.text


def test_the_page_holds_everything_and_the_scripts_words_stay_text(report):
    check(Page(report.read_text("utf-8")))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser(report, tmp_path):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{each}" for each in flags.split()), f"--user-data-dir={tmp_path / 'browser'}"]
    check(Page(subprocess.run([*command, report.as_uri()], capture_output=True, text=True, check=True).stdout))


def test_a_crash_has_a_page_too(trees):
    trees.write("raise ValueError('<b>')").verify("--report", "report.html")
    assert "ValueError: <b>" in Page(Path("report.html").read_text("utf-8")).text


@pytest.mark.parametrize("values", [[0.0], [-200.0, -200.0], [1e-320, 0.0], [-1.7e308, 1.7e308]])
def test_a_flat_or_extreme_curve_is_drawn(values):
    drawing = chart({"old": list(enumerate(values, 1))}, None)
    assert "<polyline" in drawing
    assert "nan" not in drawing and "inf" not in drawing
