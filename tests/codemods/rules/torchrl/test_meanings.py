"""The rules for changed meanings that no row of the catalogue can say."""

import pytest

IMPORTS = """\
import contextlib, numpy as np
import torch
from tensordict import TensorDict, lazy_stack, set_capture_non_tensor_stack
from torchrl.data import MultiStep
from torchrl.envs import GymEnv
td, KEPT = TensorDict({}, [3]), torch
"""
NOTE = "  # n_steps counts the first reward too"
CAUGHT = "try:\n    {}\nexcept KeyError:\n    pass"
UNEVEN = "def act(td):\n    if odd:\n        td['note'] = 1\n"
LABELLED = "steps = [TensorDict({'task': 'reach'}, []) for _ in range(2)]\n"


def options(rule, source):
    return {"select": [f"torchrl-{rule}"], "source": f"torchrl=={source}"}


@pytest.mark.parametrize(
    ("rule", "source", "before", "after"),
    [
        ("multi-step", "0.3", "MultiStep(0.9, 2)  # why", f"MultiStep(0.9, 3)  # why{NOTE}"),
        ("multi-step", "0.3", "MultiStep(0.9, a or b)", f"MultiStep(0.9, (a or b) + 1){NOTE}"),
        ("multi-step", "0.0.3", "MultiStep(\n  n_steps_max=c.n,\n)", f"MultiStep(\n  n_steps=c.n + 1,{NOTE}\n)"),
        (
            "multi-step",
            "0.3",
            "def make(**kw): return MultiStep(0.9, **kw)\nmake(n_steps=n)",
            f"def make(**kw): return MultiStep(0.9, **kw)\nmake(n_steps=n + 1){NOTE}",
        ),
        ("missing-key", "0.5", CAUGHT.format("td.get(('a', 'b'),)"), CAUGHT.format("td[('a', 'b')]")),
        ("missing-key", "0.5", CAUGHT.format("td.get(key='a.b')"), CAUGHT.format("td['a.b']")),
        ("missing-key", "0.5", CAUGHT.format("(td\n  .get('a'))"), CAUGHT.format("(td\n['a'])")),
        (
            "missing-key",
            "0.5",
            "with contextlib.suppress(LookupError): td.get('a')",
            "with contextlib.suppress(LookupError): td['a']",
        ),
        (
            "missing-key",
            "0.5",
            "def read(x): return x.get('a')\n" + CAUGHT.format("read(td)"),
            "def read(x): return x['a']\n" + CAUGHT.format("read(td)"),
        ),
        ("lazy", "0.2", "torch.stack([td, td.clone()], dim=1)", "lazy_stack([td, td.clone()], dim=1)"),
        (
            "lazy",
            "0.2",
            "def f(view):\n\ttd.unsqueeze(0).set(\n\t\t'a', view)  # why",
            "def f(view):\n\twith td.unsqueeze(0) as step_view:\n\t\tstep_view.set(\n\t\t\t'a', view)  # why",
        ),
        ("non-tensor", "0.8", "names = ['a']\ntd.set('k', names)", "names = ['a']\ntd.set('k', np.array(names))"),
        (
            "non-tensor",
            "0.8",
            f"{LABELLED}data = torch.stack(steps)",
            f"{LABELLED}with set_capture_non_tensor_stack(True):\n    data = torch.stack(steps)",
        ),
        ("trailing-dim", "0.0.3", "td['a'] = torch.zeros(3).long()", "td['a'] = torch.zeros(3).long().unsqueeze(-1)"),
        (
            "rollout",
            "0.2",
            f"{UNEVEN}GymEnv('a').rollout(3, policy=act)",
            f"{UNEVEN}GymEnv('a').rollout(3, policy=act).contiguous()",
        ),
    ],
)
def test_the_old_meaning_is_kept_for_old_code_only(project, rule, source, before, after):
    assert project.rewrites(f"{IMPORTS}{before}\n", f"{IMPORTS}{after}\n", **options(rule, source)).left == []
    if "n_steps_max" not in before:
        project.leaves(f"{IMPORTS}{before}\n", **options(rule, "0.11"))


@pytest.mark.parametrize(
    ("rule", "source", "code"),
    [
        ("multi-step", "0.3", f"x = [{NOTE}\n  MultiStep(0.9, 3)]"),
        ("step-key", "0.0.3", "plain = {'next': {}}\nnames = list(plain['next'].keys())"),
        ("priority-weight", "0.0.3", "action = thing.sample()  # PrioritizedReplayBuffer"),
        ("missing-key", "0.5", "td.get('a')"),
        ("missing-key", "0.5", CAUGHT.format("td.get('a', None), {}.get('a')")),
        ("missing-key", "0.5", "try: pass\nexcept KeyError: td.get('a')"),
        ("missing-key", "0.5", "try: td.get('a')\nexcept ValueError: pass"),
        ("missing-key", "0.5", "def main(): td.get('a')\ntry: main()\nexcept Exception: pass"),
        ("lazy", "0.2", "torch.stack([td['a'], td['b']]), torch.stack(things)"),
        ("lazy", "0.2", "def reward(x) -> TensorDict: return x.sum()\ntorch.stack([reward(y)])"),
        ("lazy", "0.2", "print(td.unsqueeze(0))\nnet = torch.nn.Identity()\ntd = net(td.unsqueeze(0)).squeeze(0)"),
        ("lazy", "0.2", "if flat:\n    td = td.unsqueeze(0)\ntd['a'] = 1\nprint(td['a'])"),
        ("lazy", "0.3", "torch.stack([td['a'], td['b']])\ntd.unsqueeze(0).set('a', 1)"),
        ("lazy", "0.4", "torch.stack([td, td.clone()])"),
        ("non-tensor", "0.8", "td['a'] = [1, 2]\nplain = {}\nplain['a'] = ['x']\ntorch.stack([td, td])"),
        ("trailing-dim", "0.0.3", "td['a'] = torch.zeros(3, 1)\ntd['b'] = torch.zeros(size)"),
        ("trailing-dim", "0.0.3", "td[0]['a'] = torch.zeros(3)\ntd['b'] = x.sum(-1, keepdim=True)"),
        ("rollout", "0.2", f"{UNEVEN}    else:\n        td.set('note', 0)\nGymEnv('a').rollout(3, act)"),
        ("rollout", "0.2", f"{UNEVEN}GymEnv('a').rollout(3, act, return_contiguous=False)"),
    ],
)
def test_look_alikes_are_left(project, rule, source, code):
    project.leaves(f"{IMPORTS}{code}\n", **options(rule, source))


@pytest.mark.parametrize(
    ("rule", "source", "code", "line", "kind"),
    [
        ("multi-step", "0.3", "MultiStep(**config)", 7, "manual"),
        ("multi-step", "0.3", "x = MultiStep(0.9, 2) if a \\\n else None", 7, "manual"),
        ("missing-key", "0.5", CAUGHT.format("thing.get('a')"), 8, "unsafe"),
        ("missing-key", "0.5", CAUGHT.format("thing.get('a')['b']"), 8, "manual"),
        ("step-key", "0.0.3", "names = list(thing['next'].keys())", 7, "manual"),
        ("priority-weight", "0.0.3", "data, weight, index = thing.sample(8)  # PrioritizedReplayBuffer", 7, "manual"),
        ("missing-key", "0.5", "state['__batch_size']", 7, "manual"),
        ("lazy", "0.2", "torch.stack([td, thing])", 7, "unsafe"),
        ("lazy", "0.2", "team = torch.stack(things)\nteam['a'] += 1", 7, "unsafe"),
        ("lazy", "0.2", "view = td.unsqueeze(0)\nview['a'] = 1\nprint(td['a'])", 7, "manual"),
        ("non-tensor", "0.8", f"{LABELLED}for step in torch.stack(steps): pass", 8, "manual"),
        ("trailing-dim", "0.0.3", "td['a'] = x.sum(-1)", 7, "manual"),
    ],
)
def test_what_cannot_be_proved_is_reported(project, rule, source, code, line, kind):
    text = f"{IMPORTS}{code}\n"
    assert project.rewrites(text, text, **options(rule, source)).left == [(line, f"torchrl-{rule}", kind)]


def test_the_old_keyword_of_multi_step_is_not_reported_once_it_is_rewritten(project):
    imports = "from torchrl.data import MultiStep\n"
    after = f"{imports}MultiStep(0.9, n_steps=3){NOTE}\n"
    assert project.rewrites(f"{imports}MultiStep(0.9, n_steps_max=2)\n", after).left == []


def test_a_stack_that_could_be_uneven_stays_so(project):
    project.migrate(f"{IMPORTS}both = torch.stack((td, td.exclude('a')), dim=0)\n", **options("lazy", "0.3"))
    assert project.read().endswith("both = maybe_dense_stack((td, td.exclude('a')), dim=0)\n")


def test_multi_step_in_a_hydra_config(project):
    project.migrate({"conf.yaml": "_target_: torchrl.data.MultiStep\nn_steps: 2\n"}, source="torchrl==0.3")
    assert project.read("conf.yaml") == f"_target_: torchrl.data.MultiStep\nn_steps: 3{NOTE}\n"


COMPOSITE = "from tensordict.nn import CompositeDistribution{}\n"
MODULE = "make_actor(['params'], distribution_class=CompositeDistribution)"


def test_a_composite_sums_where_the_sum_is_read(project):
    use = f"\n{MODULE}(td)['sample_log_prob']\n"
    after = COMPOSITE.format(", set_composite_lp_aggregate") + "\nset_composite_lp_aggregate(True).set()\n" + use
    assert project.rewrites(COMPOSITE.format("") + use, after, source="torchrl==0.8").left == []


def test_a_composite_whose_sum_nobody_reads_is_left(project):
    project.leaves(f"{COMPOSITE.format('')}{MODULE}\n", source="torchrl==0.8")


@pytest.mark.parametrize(
    "code",
    [
        "from torchrl.data import Bounded\nclass Own(Bounded, metaclass=Meta): ...",
        "from torchrl.data import Categorical\nclass Own(Categorical): ...",
        "class Own:\n    eps = [1]\nOwn().eps[0]",
    ],
)
def test_other_subclasses_and_epsilons_are_left(project, code):
    project.leaves(f"import torchrl\n{code}\n", source="torchrl==0.5")
