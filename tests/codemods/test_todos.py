"""An open finding outlives the import or pin that it rested on."""

import json
import shutil

import pytest

from rl_migrate.codemods import migrate, migrate_source

RESET = 'import gym\n\nenv = gym.make("CartPole-v1")\nfirst = getattr(env, "reset")(){}\n'
COMMENT = "  # rl-migrate: todo[gym-reset] from gym==0.23"
GYM = {"requirements.txt": "gym==0.23.1\n"}
GUESS = "import gym\n\nenv = gym.make('CartPole-v1')\n\n\ndef play(it):\n    work(it.reset, it.step)\n"
TORCH = {"requirements.txt": "torch>=1.1,<1.10\n"}
DIVISION = "import torch\n\nwins = torch.tensor([7, 9])\ntorch.symeig(wins)\nhalf = wins / 2\n"


def messages(report):
    return [(each.line, each.rule, each.kind, each.message) for each in report.remaining]


def test_a_fresh_clone_reports_the_same_finding(project, tmp_path_factory, monkeypatch):
    first = project.migrate({**GYM, "main.py": RESET.format("")}).report
    assert project.read(todos=True) == RESET.format(COMMENT).replace("import gym", "import gymnasium as gym")
    assert project.read("requirements.txt") == "gymnasium==1.4.*\n"
    clone = tmp_path_factory.mktemp("elsewhere") / "clone"
    monkeypatch.chdir(shutil.copytree(project.root, clone, ignore=shutil.ignore_patterns(".rl-migrate")))
    assert messages(migrate(".")) == messages(first) != []


def test_deleting_the_comment_settles_it(project):
    project.migrate({**GYM, "main.py": RESET.format("")})
    project.leaves(project.read(todos=False))


def test_a_line_that_was_edited_stays_open_until_its_comment_goes(project):
    project.migrate(f"import gymnasium as gym\n\nfirst, _ = gym.make('CartPole-v1').reset(){COMMENT}\n")
    [finding] = project.report.findings
    assert (finding.line, finding.kind, finding.from_todo, project.report.changes) == (3, "manual", True, ())
    assert "delete the todo comment" in finding.message


@pytest.mark.parametrize("files", [{**GYM, "main.py": GUESS}, {**TORCH, "main.py": DIVISION}], ids=["gym", "torch"])
def test_a_later_unsafe_fix_gives_what_it_would_have_at_once(project, files):
    project.write(files)
    at_once = {change.path: change.after.decode() for change in migrate(".", write=False, unsafe_fixes=True).changes}
    assert "todo[" in project.migrate(files).read(todos=True)
    assert project.migrate({}, unsafe_fixes=True).read(todos=True) == at_once["main.py"]
    assert project.left == []


def test_all_other_lines_count_as_migrated(project):
    migrated = project.migrate({**TORCH, "main.py": DIVISION}).read(todos=True)
    assert project.migrate(migrated + "third = wins / 3\n", unsafe_fixes=True).read().endswith("third = wins / 3\n")


def test_nothing_is_written_where_nothing_moved(project):
    project.migrate(
        {"requirements.txt": "numpy==1.23.5\n", "main.py": "import numpy as np\nnp.find_common_type([], [])\n"}
    )
    assert (project.report.changes, project.left) == ((), [(2, "numpy-names", "manual")])


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ('first = getattr(env, "reset")()  # noqa: B009', 'first = getattr(env, "reset")()  # noqa: B009{}'),
        ('first = getattr(env, "reset")() \\\n    + 1', 'first = getattr(env, "reset")() \\\n    + 1{}'),
        ('print(getattr(env, "reset")(), """a\nb""")', 'print(getattr(env, "reset")(), """a\nb"""){}'),
        ('print(\n    getattr(env, "reset")(),\n)', 'print(\n    getattr(env, "reset")(),{}\n)'),
        ('if getattr(env, "reset")()[0]:\n    pass', 'if getattr(env, "reset")()[0]:{}\n    pass'),
    ],
)
@pytest.mark.parametrize(("newline", "end"), [("\n", "\n"), ("\r\n", "\r\n"), ("\n", "")])
def test_the_comment_goes_where_python_allows_one(project, statement, expected, newline, end):
    head = "import gym\nenv = gym.make('CartPole-v1')\no, r, d, i = env.step(0)\n"
    first = project.migrate({**GYM, "main.py": ((head + statement).replace("\n", newline) + end).encode()}).report
    assert project.read(todos=True).endswith(expected.format(COMMENT).replace("\n", newline) + end)
    assert [each.message for each in migrate(".").remaining] == [each.message for each in first.remaining]


def test_a_comment_that_a_formatter_moved_still_counts(project):
    code = f"import gymnasium as gym\nenv = gym.make('CartPole-v1')\nprint(\n    getattr(env, 'reset')()\n){COMMENT}\n"
    assert project.migrate(code).left == [(4, "gym-reset", "manual")]


def test_a_notebook(project):
    cells = [{"cell_type": "code", "source": each} for each in ("import gym\n", "%time 1\n" + RESET.format("")[12:-1])]
    first = project.migrate({**GYM, "a.ipynb": json.dumps({"cells": cells}, indent=1)}).report
    assert json.loads(project.read("a.ipynb", todos=True))["cells"][1]["source"].endswith(f"(){COMMENT}")
    assert messages(migrate(".")) == messages(first) != []


def test_a_configuration(project):
    config = (
        "spec:\n  _target_: torchrl.data.CompositeSpec\nmodel:\n  _target_: torchrl.trainers.helpers.make_ppo_model\n"
    )
    first = project.migrate({"requirements.txt": "torchrl==0.1.1\n", "conf.yaml": config}).report
    assert "make_ppo_model  # rl-migrate: todo[torchrl-removed] from torchrl==0.1.1\n" in project.read(
        "conf.yaml", True
    )
    assert messages(migrate(".")) == messages(first) != []


def test_a_text_that_is_not_on_disk_gets_the_comment_too(project):
    assert "todo[gym-reset] from gym<=0.26\n" in migrate_source(RESET.format(""))[0]


def test_a_string_is_no_comment(project):
    project.leaves(f"text = '''\n{COMMENT}\n'''\n")


@pytest.mark.parametrize("options", [{"ignore": "gym-reset"}, {"select": "typing"}])
def test_a_rule_that_is_off_says_nothing_and_the_comment_stays(project, options):
    project.leaves(f"first = 1{COMMENT}\n", **options)


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("todo[gym-rest] from gym==0.21", "did you mean gym-reset"),
        ("todo[gym-reset] from gym==7", "no known release"),
        ("todo[gym-reset] from gmy==0.21", "unknown package"),
        ("todo from gym==0.21", "names no rule"),
    ],
)
def test_a_wrong_comment_is_reported(project, comment, message):
    findings = project.migrate(f"first = 1  # rl-migrate: {comment}\n").report.findings
    assert [message in each.message for each in findings if each.rule == "ignore-comment"] == [True]


def test_the_comment_outranks_what_the_half_migrated_code_suggests(project):
    code = "from torchrl.envs import EnvBase, step_mdp\n\ntd = step_mdp(EnvBase().rollout(1))\n"
    todo = "  # rl-migrate: todo[torchrl-default] from torchrl==0.0.3\n"
    project.migrate({"requirements.txt": "torchrl>=0.1\n", "main.py": code[:-1] + todo}, unsafe_fixes=True)
    assert project.read(todos=True).endswith("rollout(1), exclude_done=True)\n")


MAKER = {**GYM, "a.py": "import gym\n\n\ndef make():\n    return gym.make('CartPole-v1')\n"}
CALLER = "from a import make\n\nfirst = make().reset()\n"


@pytest.mark.parametrize(
    ("caller", "options"),
    [(CALLER, {"paths": "a.py"}), (CALLER + "print 'old'\n", {}), (CALLER, {"ignore": "gym-reset"})],
    ids=["not named", "unreadable", "rule off"],
)
def test_a_call_that_the_first_run_could_not_move_is_not_forgotten(project, caller, options):
    project.migrate({**MAKER, "main.py": caller}, **options)
    assert (3, "gym-reset", "unsafe") in project.migrate(CALLER).left
    assert "first, _ = make().reset()\n" in project.migrate({}, unsafe_fixes=True).read(todos=True)


def test_a_migrated_call_beside_an_open_one_is_not_fixed_again(project):
    lines = "x = [env.reset(), getattr(env, 'reset')()]\ny = [env.reset()[0], getattr(env, 'reset')()]\n"
    migrated = project.migrate({**GYM, "main.py": "import gym\nenv = gym.make('CartPole-v1')\n" + lines}).read(
        todos=True
    )
    assert migrated.count(COMMENT) == 2
    assert project.migrate({}, unsafe_fixes=True).read(todos=True) == migrated


def test_a_guess_that_rested_on_the_import_of_gym_can_still_be_fixed(project):
    project.migrate({**GYM, "main.py": "import gym\ndef f(thing):\n    o = thing.reset()\n    w = thing.step(0)[3]\n"})
    assert project.migrate({}, unsafe_fixes=True).left == []


@pytest.mark.parametrize("statement", ["for x in [\n    {}\n]:{}\n    pass\n", "if (\n    {}\n):\n    pass{}\n"])
def test_a_comment_that_a_formatter_moved_in_a_header(project, statement):
    code = "import gymnasium as gym\nenv = gym.make('CartPole-v1')\n" + statement.format(
        "getattr(env, 'reset')()", COMMENT
    )
    assert project.migrate(code).left == [(4, "gym-reset", "manual")]


def test_gym_in_another_file_is_no_sign_that_an_env_of_gymnasium_was_moved(project):
    modern = "import gymnasium\n\nprint(gymnasium.make('CartPole-v1').reset())\n"
    old = "import gym\n\no, r, d, i = gym.make('CartPole-v1').step(0)\n"
    project.write({"main.py": modern, "old.py": old})
    assert [each.rule for each in migrate(".", write=False).findings if each.path == "main.py"] == []
