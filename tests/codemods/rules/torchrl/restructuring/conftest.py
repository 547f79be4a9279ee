import pytest

_OWN = """
    buffer-size env-device env-done exploration-module exploration-type functional input-spec locked-spec loss-setup
    memmap normal-params priority-weight recurrent-mode required-argument safe-module spec-entry truncation
"""
_OF_THE_CATALOGUE = ["torchrl-name", "torchrl-keyword", "torchrl-positional", "torchrl-removed", "torchrl-behaviour"]


@pytest.fixture
def project(project):
    """Runs the restructuring rules with those that they take findings from, so that no default is written out."""
    own = [f"torchrl-{name}" for name in _OWN.split()]
    migrate = project.migrate
    project.migrate = lambda files, **options: migrate(files, **{"select": own + _OF_THE_CATALOGUE, **options})
    return project
