"""What the rules make of single rows."""

import pytest

from rl_migrate.codemods import migrate_source

LOSS = """\
from torchrl.objectives import LossModule
class Loss(LossModule):
    def __init__(self, net):
        super().__init__()
        self.convert_to_functional(net, "actor"{})
"""


@pytest.mark.parametrize(("methods", "is_dropped"), [("['forward', 'get_dist']", True), ("['own']", False)])
def test_funs_to_decorate_goes_if_their_calls_are_moved(methods, is_dropped):
    old = LOSS.format(f", funs_to_decorate={methods}")
    new, report = migrate_source(old, source="torchrl==0.2")
    assert (new, bool(report.remaining)) == ((LOSS.format(""), False) if is_dropped else (old, True))


@pytest.mark.parametrize(
    ("release", "ending", "lines"), [("0.6", "", [2]), ("0.7", "", []), ("0.6", ".set_recurrent_mode(True)", [])]
)
def test_a_cell_that_a_loss_would_run_over_time_is_reported(release, ending, lines):
    code = f"from torchrl.modules import GRUModule\ncell = GRUModule(2, 2, in_key='a', out_key='b'){ending}\n"
    _, report = migrate_source(code, source=f"torchrl=={release}")
    assert [each.line for each in report.remaining if "consecutive" in each.message] == lines
