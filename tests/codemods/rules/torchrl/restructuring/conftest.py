import pytest

from rl_migrate.codemods.rules import all_rules

_OF_THE_CATALOGUE = ["torchrl-name", "torchrl-keyword", "torchrl-positional", "torchrl-removed", "torchrl-behaviour"]


@pytest.fixture
def project(project):
    """Runs the restructuring rules with those that they take findings from, so that no default is written out."""
    own = [rule.name for rule in all_rules() if ".restructuring." in getattr(rule.check, "__module__", "")]
    migrate = project.migrate
    project.migrate = lambda files, **options: migrate(files, **{"select": own + _OF_THE_CATALOGUE, **options})
    return project
