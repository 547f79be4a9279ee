import pytest

LAYOUTS = {
    "sorted names stay sorted": (
        "from torchrl.data import CompositeSpec, DiscreteTensorSpec\n",
        "from torchrl.data import Categorical, Composite\n",
    ),
    "unsorted names keep their places": (
        "from torchrl.data import TensorSpec, CompositeSpec, DiscreteTensorSpec\n",
        "from torchrl.data import TensorSpec, Composite, Categorical\n",
    ),
    "comments stay": (
        "from torchrl.data import (  # all\n    # specs\n    CompositeSpec,  # nested\n    TensorDict,\n)\n",
        "from tensordict import TensorDict\n"
        "from torchrl.data import (  # all\n    # specs\n    Composite,  # nested\n)\n",
    ),
    "a comment follows a whole statement": (
        "from torchrl.data import TensorDict  # the container\n",
        "from tensordict import TensorDict  # the container\n",
    ),
    "a pragma goes with each name": (
        "from torchrl.data import TensorDict, TensorSpec  # noqa: F401\n",
        "from tensordict import TensorDict  # noqa: F401\nfrom torchrl.data import TensorSpec  # noqa: F401\n",
    ),
    "an existing import takes the name": (
        "from tensordict import pad\nfrom torchrl.data import TensorDict\n",
        "from tensordict import TensorDict, pad\n",
    ),
    "two old names become one": (
        "from torchrl.data import BoundedTensorSpec, NdBoundedTensorSpec\n",
        "from torchrl.data import Bounded\n",
    ),
    "names from two modules share a new statement": (
        "import os\nfrom torchrl.objectives.costs.sac import SACLoss\n"
        "from torchrl.objectives.costs.dqn import DQNLoss\n",
        "import os\nfrom torchrl.objectives import DQNLoss, SACLoss\n",
    ),
    "semicolons": (
        "import os; from typing import List; import sys\nx: List\n",
        "import os; import sys\nx: list\n",
    ),
    "a one-line block": (
        "if a: from torchrl.data import TensorDict, TensorSpec\n",
        "if a: from tensordict import TensorDict; from torchrl.data import TensorSpec\n",
    ),
    "backslashes": (
        "from typing import Any, \\\n    List, \\\n    cast\nx: List\n",
        "from typing import Any, \\\n    cast\nx: list\n",
    ),
    "an emptied block": (
        "if a:\n    from typing import List\n    from typing import Set\nx: List[Set]\n",
        "if a:\n    pass\nx: list[set]\n",
    ),
    "an emptied group leaves one gap": (
        "import os\n\nfrom typing import List\n\n\ndef f(x: List): ...\n",
        "import os\n\n\ndef f(x: list): ...\n",
    ),
    "a local import stays local": (
        "def f():\n\tfrom torchrl.data import TensorDict, TensorSpec\n",
        "def f():\n\tfrom tensordict import TensorDict\n\tfrom torchrl.data import TensorSpec\n",
    ),
    "a new import follows the docstring and __future__": (
        "'Doc.'\nfrom __future__ import annotations\nfrom typing import List\ndef f(list): x: List\n",
        "'Doc.'\nfrom __future__ import annotations\nimport builtins\ndef f(list): x: builtins.list\n",
    ),
    "an import does not cross other code": (
        "from tensordict import pad\nsetup()\nfrom torchrl.data import TensorDict\n",
        "from tensordict import pad\nsetup()\nfrom tensordict import TensorDict\n",
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("before", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(project, before, after, newline):
    project.migrate({"main.py": before.replace("\n", newline).encode()})
    assert project.read() == after.replace("\n", newline)


def test_a_line_that_grows_too_long_is_wrapped(project):
    kept = "Binary, Bounded, Categorical, MultiOneHot, OneHot, TensorSpec"
    project.migrate(f"from torchrl.data import {kept}\nfrom torchrl.data.rlhf import PromptData\n")
    assert project.read().splitlines()[:2] == ["from torchrl.data import (", "    Binary,"]


def test_an_import_goes_with_the_last_read_that_any_edit_removes(project):
    code = (
        'import gym\nfrom gym import wrappers\nwrappers.Monitor(gym.make("CartPole-v1"), "a", video_callable=False)\n'
    )
    assert "import wrappers" not in project.migrate(code, source="gym==0.21").read()
