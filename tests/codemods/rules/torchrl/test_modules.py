"""The rules and rows on modules, distributions and exploration."""

import pytest

HEAD = """\
from tensordict.nn import CompositeDistribution, TensorDictModule, TensorDictSequential
from torch import nn
from torchrl import data, modules
"""
LINE = HEAD.count("\n") + 1
CHAIN = "chain = TensorDictSequential(a, b); "
SPEC = "data.OneHot(3)"


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("sequence-output", CHAIN + "chain(td, tensordict_out=self.out)", "self.out.update(chain(td), inplace=True)"),
        ("action-space", f"modules.QValueModule({SPEC})", f"QValueModule(spec={SPEC})"),
        ("action-space", f"modules.QValueModule({SPEC}, spec={SPEC})", f"QValueModule(spec={SPEC})"),
        ("action-space", f'modules.QValueModule({SPEC}, "q")', f'QValueModule(None, "q", spec={SPEC})'),
        (
            "action-space",
            f"modules.DistributionalQValueModule(action_space={SPEC}, support=s)",
            f"(action_space=None, support=s, spec={SPEC})",
        ),
        ("epsilon", "modules.AdditiveGaussianModule(spec).sigma[0]", ".sigma"),
        ("epsilon", "modules.OrnsteinUhlenbeckProcessModule(spec).eps.data[0] = 0.1", ".eps.data[...] = 0.1"),
        ("attribute", "modules.TanhNormal(loc, scale).max", ".high"),
        ("default", "modules.AdditiveGaussianModule(spec)", "(spec, safe=True)"),
        ("default", "modules.MaskedCategorical(x, mask=m).log_prob(a)", "use_cross_entropy=False).log_prob(a)"),
    ],
)
def test_an_old_form_is_rewritten(project, rule, before, after):
    project.migrate(f"{HEAD}{before}\n", source="torchrl==0.5", select=f"torchrl-{rule}")
    assert project.read().endswith(f"{after}\n")
    assert project.left == []


@pytest.mark.parametrize(
    ("rule", "release", "code"),
    [
        ("sequence-output", "0.5", "modules.ProbabilisticActor(net, keys)(td, tensordict_out=out)"),
        ("sequence-output", "0.5", CHAIN + "chain(td, tensordict_out=out if wanted else None)"),
        ("behaviour", "0.3", "modules.MultiAgentMLP(3, 2, 2).agent_networks"),
        ("behaviour", "0.1.0", "modules.MLP(3, 2, norm_class=nn.LayerNorm)"),
        ("behaviour", "0.5", "modules.RSSMRollout(prior, posterior)"),
        ("composite-log-prob", "0.8", "CompositeDistribution(p, m, aggregate_probabilities=False).entropy()"),
    ],
)
def test_an_old_form_without_an_edit_is_reported(project, rule, release, code):
    project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={release}", select=f"torchrl-{rule}")
    assert project.left == [(LINE, f"torchrl-{rule}", "manual")]


@pytest.mark.parametrize(
    ("rule", "release", "code"),
    [
        ("sequence-output", "0.5", 'TensorDictModule(net, ["x"], ["y"])(td, tensordict_out=out)'),
        ("sequence-output", "0.6", CHAIN + "chain(td, tensordict_out=out)"),
        ("epsilon", "0.5", "statistics.mean[0]"),
        ("default", "0.5", "modules.ProbabilisticActor(net, keys, distribution_class=modules.MaskedCategorical)"),
        ("default", "0.1.1", "modules.OneHotCategorical(logits=x).sample()"),
        ("behaviour", "0.1.1", "modules.MLP(3, 2, norm_class=nn.LayerNorm)"),
        ("behaviour", "0.3", "modules.RSSMRollout(prior, posterior)"),
    ],
)
def test_look_alikes_and_newer_code_stay(project, rule, release, code):
    project.leaves(f"{HEAD}{code}\n", source=f"torchrl=={release}", select=f"torchrl-{rule}")


def test_a_truncated_normal_policy_keeps_its_mode(project):
    code = f"{HEAD}modules.ProbabilisticActor(net, keys, distribution_class=modules.TruncatedNormal)\n"
    assert "default_interaction_type=InteractionType.MODE" in project.migrate(code, source="torchrl==0.4").read()


def test_a_recurrent_module_gets_its_mode_from_a_copied_helper(project):
    project.migrate(f"{HEAD}modules.GRUModule(2, 3).set_recurrent_mode(mode=on)\n", source="torchrl==0.5")
    assert project.read().endswith("with_recurrent_mode(modules.GRUModule(2, 3), on)\n")
    assert "def _forward_in_mode" in project.read()


@pytest.mark.parametrize(
    ("spec", "after"), [("None", "actor.spec"), ("given", "actor.spec if given is None else given")]
)
def test_a_wrapper_that_may_get_no_spec_takes_its_policys(project, spec, after):
    code = f"{HEAD}given = bounds if wanted else None\nmodules.AdditiveGaussianWrapper(actor, spec={spec})\n"
    assert project.migrate(code, source="torchrl==0.1.1").read().endswith(f"(spec={after}, safe=True))\n")


def test_an_override_that_policies_pass_over_is_reported(project):
    code = f"{HEAD}class Timid(modules.TanhNormal):\n    def rsample(self, shape): ...\n"
    assert project.migrate(code, source="torchrl==0.11").left == [(LINE + 1, "torchrl-behaviour", "manual")]


def test_code_of_unknown_age_gets_no_caution_on_common_uses(project):
    code = "actor = modules.ProbabilisticActor(net, keys, return_log_prob=True)\nactor.get_dist(td), actor.out_keys\n"
    project.leaves(f"from torchrl import modules\n{code}", select="torchrl-behaviour")
