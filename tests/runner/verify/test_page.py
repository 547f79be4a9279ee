import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import get_args

import pytest

from rl_migrate.cli.verify_chart import chart
from rl_migrate.runner.verify.verdict import Kind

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
    resource = pytest.importorskip("resource")
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        pytest.skip("chromium does not start with a limit on its address space")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{each}" for each in flags.split()), f"--user-data-dir={tmp_path / 'browser'}"]
    check(Page(subprocess.run([*command, report.as_uri()], capture_output=True, text=True, check=True).stdout))


PLAY = "import os, time, walk\nwalk.play(3, lambda step: 1.0)\n"
# The old script, what the new one has in its place, the exit status, and a part of each report.
VERDICTS = {
    "identical": (PLAY, ("os, time", "time"), 0, "the only changed statement ran"),
    "equal": (PLAY, ("1.0", "1.000001"), 0, "largest gap"),
    "different": (PLAY, ("1.0", "2.0"), 1, "walk.py"),
    "crashed": (PLAY, ("1.0)", "1.0); raise ValueError('\\x1b[31m<b>\\x1b[0m')"), 1, "ValueError: <b>"),
    "hung": (PLAY, ("1.0)", "1.0); time.sleep(600)"), 1, "--timeout"),
    "nothing recorded": ("print(1)", None, 2, "no Python statement was changed"),
    "unrepeatable": (PLAY.replace("1.0", "os.getpid()"), None, 2, "Look for a clock"),
    "not proved": (PLAY + "if not os:\n    print(1)", ("print(1)", "print(2)"), 2, "print(2)"),
}


@pytest.mark.parametrize("kind", get_args(Kind))
def test_each_verdict_is_in_each_report(trees, kind):
    old, new, status, part = VERDICTS[kind]
    flags = ["--steps", "9", "--timeout", "8"] * (kind == "hung")
    trees.write(old, new).verify(*flags, "--report", "report.html")
    page = Page(Path("report.html").read_text("utf-8"))
    assert (trees.status, trees.verdict.partition(":")[0]) == (status, kind)
    assert part in trees.output and part.lower() in page.text.lower()
    assert f"\n{kind.capitalize()}\n" in page.text and "b" not in page.tags
    assert ("neither that the migration is right" in page.text) == (status == 2)
    report = json.loads(trees.verify(*flags, "--output-format", "json", "--report", "report.html").output)
    assert (report["verdict"], report["exit_status"], trees.status) == (kind, status, status)
    assert all(note.replace("`", "") in page.text for note in report["notes"])


def test_the_json_report(trees):
    script = "import walk\nwalk.play(3, lambda step: 1.0)\nif not walk:\n    print(1.0)\n"
    report = json.loads(trees.write(script, ("1.0", "2.0")).verify("--output-format", "json").output)

    def place(path, line, code):
        return {"path": str(Path(path)), "line": line, "cell": None, "code": code}

    sides = {
        side: {"value": value, "place": place(f"{side}/walk.py", 18, "if env.step(action(step))[2]:")}
        for side, value in (("old", "1.0"), ("new", "2.0"))
    }
    moment = {"field": "action", "moment": "at step 1", "step": 1, "optimizer_step": None, "worker": None}
    assert (report["format_version"], report["difference"]) == (1, moment | sides)
    unproved = [{"status": "not run", "place": place("new/main.py", 4, "print(2.0)")}]
    assert report["edits"] == {"total": 2, "ran": 1, "unproved": unproved}
    assert report["old"] == {"tree": "old", "python": sys.executable, "versions": {"Python": sys.version.split()[0]}}
    manual = (Path(__file__).parents[3] / "docs/verify.md").read_text("utf-8")
    assert [name for name in (*report, *report["difference"], *report["edits"]) if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("values", [[0.0], [-200.0, -200.0], [1e-320, 0.0], [-1.7e308, 1.7e308]])
def test_a_flat_or_extreme_curve_is_drawn(values):
    drawing = chart({"old": list(enumerate(values, 1))}, None)
    assert "<polyline" in drawing
    assert "nan" not in drawing and "inf" not in drawing
