import pytest

IMPORT = "from torchrl.data import Bounded\n"


@pytest.mark.parametrize(
    "code",
    [
        "Bounded(minimum=0)  # rl-migrate: ignore",
        "Bounded(minimum=0)  # rl-migrate: ignore[torchrl]",
        "Bounded(minimum=0)  # noqa  #rl-migrate:ignore [typing, torchrl-keyword] on purpose",
        "Bounded(  # rl-migrate: ignore[torchrl-keyword]\n    minimum=0,\n)",
        "Bounded(\n    minimum=0,\n)  # rl-migrate: ignore[torchrl-keyword]",
        "Bounded(minimum=0)\n# rl-migrate: skip-file",
        "print 'x'  # rl-migrate: skip-file",
    ],
)
def test_a_comment_silences(project, code):
    project.leaves(f"{IMPORT}{code}\n")


@pytest.mark.parametrize(
    "code",
    [
        "Bounded(minimum=0)  # rl-migrate: ignore[typing]",
        "Bounded(minimum=0)  # rl-migrate: ignore=typing",
        "Bounded(minimum=0, note='# rl-migrate: ignore')",
        "Bounded(minimum=0, note='# rl-migrate: skip-file')",
        "# rl-migrate: ignore\nBounded(minimum=0)",
    ],
)
def test_other_rules_lines_and_strings_are_not_silenced(project, code):
    assert project.rewrites(f"{IMPORT}{code}\n", f"{IMPORT}{code.replace('minimum', 'low')}\n").left == []


def test_an_ignored_use_keeps_its_name_working(project):
    use = "CompositeSpec()  # rl-migrate: ignore[torchrl-name]\n"
    project.rewrites(
        f"from torchrl.data import CompositeSpec\n{use}", f"from torchrl.data import Composite as CompositeSpec\n{use}"
    )


@pytest.mark.parametrize(("name", "line"), [("a.py", "x = 1"), ("a.yaml", "_target_: torchrl.data.Bounded")])
@pytest.mark.parametrize(
    ("comment", "hint"), [("ignore[torchrl-nmae]", "torchrl-name"), ("ingore", "`ignore`"), ("skip_file", "skip-file")]
)
def test_a_mistaken_comment_is_reported(project, name, line, comment, hint):
    project.migrate({name: f"{line}  # rl-migrate: {comment}\n"})
    assert project.left == [(1, "ignore-comment", "manual")]
    assert hint in project.report.findings[0].message
