import pytest

from rl_migrate.codemods import migrate

FILES = {
    "wrap.py": """
        import gym

        class Doubled(gym.Wrapper):
            def step(self, action):
                seen, reward, done, info = self.env.step(action)
                return seen, reward * 2, done, info
    """,
    "maker.py": "from wrap import Doubled\n\ndef make(env):\n    return Doubled(env)\n",
    "play.py": "import gym, maker, util\n\ns, r, d, i = maker.make(gym.make('CartPole-v1')).step(0)\n",
    "apart.py": "import gym, util\n\ns, r, d, i = gym.make('CartPole-v1').step(0)\n",
    "util.py": "from typing import List\n\nx: List[int]\n",
    "other/wrap.py": "x = 1\n",
    "other/play.py": "import gym, wrap\n\ns, r, d, i = gym.make('CartPole-v1').step(0)\n",
    "requirements.txt": "gym==0.23.1\n",
}


def ends(project):
    return [(each.path, each.message.split(",")[0].split()[-1]) for each in project.report.remaining]


@pytest.mark.parametrize(("named", "other"), [("wrap.py", "play.py"), ("play.py", "wrap.py")])
def test_an_end_in_a_file_that_was_not_named_is_reported(project, named, other):
    project.migrate(FILES, named)
    assert ends(project) == [(named, other)]
    assert [each.path for each in project.report.changes] == [named, "requirements.txt"]


def test_so_is_one_in_an_excluded_file(project):
    project.migrate(FILES, exclude=["/wrap.py"])
    assert ends(project) == [("play.py", "wrap.py")]


@pytest.mark.parametrize("paths", ["apart.py", "other", "util.py", ["wrap.py", "play.py"], "."])
def test_what_stands_apart_is_not(project, paths):
    project.migrate(FILES, paths)
    assert project.report.changes
    assert ends(project) == []


def test_one_end_after_the_other_gives_what_both_at_once_do(project):
    project.write(FILES)
    together = {each.path: each.after.decode() for each in migrate(".", write=False).changes}
    for name in ("wrap.py", "play.py"):
        report = migrate(name)
    assert report.remaining == ()
    assert all(project.read(name) == together[name] for name in ("wrap.py", "play.py"))
