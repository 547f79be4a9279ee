import textwrap

import pytest


@pytest.fixture
def gym(project):
    """Migrates code that follows `import gym` and `env = gym.make(...)`, and gives back what follows those."""

    def migrate(code, source="gym==0.23", **options):
        head = 'import gym\nenv = gym.make("CartPole-v1")\n'
        project.migrate(head + textwrap.dedent(code).lstrip("\n"), source=source, **options)
        return project.read().partition('gym.make("CartPole-v1"')[2].partition("\n")[2]

    return migrate
