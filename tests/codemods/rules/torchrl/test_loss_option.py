import pytest

HEAD = "from torchrl import collectors, modules, objectives\n"
OLD_KEY = '"sample_log_prob"'
HIGH = 'self.actor.spec["action"].space.high.max()'


def options(source, *rules):
    return {"source": f"torchrl=={source}", "select": list(rules) or ["torchrl-loss-option"]}


def test_td3_gets_the_bounds_of_its_actor(project):
    code = HEAD + "loss = objectives.TD3Loss(self.actor, critic{})\n"
    project.rewrites(code.format(""), code.format(f", bounds=(-{HIGH}, {HIGH})"), **options("0.1.1"))


@pytest.mark.parametrize(("source", "added"), [("0.5", ""), ("0.8", ", target_entropy=-1.0"), ("0.11", "")])
def test_sac_keeps_the_target_entropy_of_its_release(project, source, added):
    code = HEAD + "loss = objectives.SACLoss(actor, critic{})\n"
    project.rewrites(code.format(""), code.format(added), **options(source))


@pytest.mark.parametrize("arguments", ["make_actor(), critic", "actor, critic, **more"])
def test_td3_is_reported_where_the_bounds_cannot_be_written(project, arguments):
    project.migrate(f"{HEAD}loss = objectives.TD3Loss({arguments})\n", **options("0.1.1"))
    assert project.left == [(2, "torchrl-loss-option", "manual")]


@pytest.mark.parametrize(
    ("source", "built", "use", "setting"),
    [
        ("0.1.1", "DiscreteSACLoss(a, q, 2)", "", 'set_keys(action_value="state_value")'),
        ("0.11", "ClipPPOLoss(a, c)", "collectors.SyncDataCollector(env, split_trajs=True)", "loss_mask_key = None"),
        ("0.0.5", "A2CLoss(a, c)", "collectors.SyncDataCollector(env)", "loss_mask_key = None"),
        ("0.0.5", "value.GAE(0.9, 0.8, c)", "MultiStep(0.9, 3)", 'set_keys(steps_to_next_obs="unused")'),
        ("0.3", "DDPGLoss(a, c)", "log(loss(data)['pred_value'])", "register_forward_hook(average_reports)"),
        ("0.3", "KLPENPPOLoss(a, c)", "log(loss(data)['kl'])", "register_forward_hook(average_reports)"),
        ("0.11", "ClipPPOLoss(a, c)", "log(loss(data).detach().items())", "register_forward_hook(average_reports)"),
        ("0.2", "IQLLoss(a, q, v)", "PrioritizedSampler(9, 1, 1)", "register_forward_hook(absolute_priority)"),
        ("0.5", "DreamerActorLoss(a, v, env)", "", "register_forward_pre_hook(flatten_batch)"),
        ("0.5", "deprecated.REDQLoss_deprecated(a, q)", "x['sample_log_prob']", 'set_keys(log_prob="sample_log_prob")'),
        ("0.5", "SACLoss(a, q)", "print(loss.tensor_keys.log_prob)", 'set_keys(log_prob="_log_prob")'),
        (
            "0.5",
            "REDQLoss(a, q)",
            f"x[loss.tensor_keys.sample_log_prob], {OLD_KEY}",
            f"set_keys(sample_log_prob={OLD_KEY})",
        ),
        ("0.8", "ReinforceLoss(a, c)", f"getattr(loss.tensor_keys, {OLD_KEY})", f"set_keys(sample_log_prob={OLD_KEY})"),
        ("0.1.1", "DDPGLoss(a, c)", "data['td_error']", "register_forward_hook(priority_as_column)"),
    ],
)
def test_a_setting_follows_the_loss_where_the_program_can_tell(project, source, built, use, setting):
    code = f"{HEAD}loss = objectives.{built}\n"
    if use:
        project.leaves(code, **options(source))
    project.leaves(f"{code}{use}\n", **options("0.14"))
    project.leaves(f"{code}{use}\n", select=["torchrl-loss-option"])
    assert project.migrate(f"{code}{use}\n", **options(source)).left == []
    assert project.read().endswith(f"{built}\nloss.{setting}\n{use}\n")


@pytest.mark.parametrize(
    "use",
    [
        "sum(value for key, value in loss(data).items() if key.startswith('loss'))",
        "for key, value in settings.items():\n    print(key, value)",
        "collectors.SyncDataCollector(env, split_trajs=False)",
    ],
)
def test_look_alikes_need_no_setting(project, use):
    project.leaves(f"{HEAD}loss = objectives.ClipPPOLoss(a, c)\n{use}\n", **options("0.11"))


@pytest.mark.parametrize(("critic", "added"), [("torso", ", separate_losses=True"), ("nn.Linear(3, 3)", "")])
def test_a_shared_network_learns_from_the_actor_alone(project, critic, added):
    code = f"""{HEAD}from torch import nn
torso = nn.Linear(3, 3)
actor, critic = modules.Actor(torso), modules.ValueOperator({critic})
loss = objectives.DDPGLoss(actor, critic, delay_value=True{{}})
"""
    project.rewrites(code.format(""), code.format(added), **options("0.1.1", "torchrl-default"))


@pytest.mark.parametrize(("source", "index"), [("0.3", "[0]"), ("0.5", "[:2]"), ("0.9", "")])
def test_the_critics_loss_is_taken_out_of_its_tuple(project, source, index):
    code = HEAD + "loss = objectives.PPOLoss(a, c)\nprint(loss.loss_critic(data){})\n"
    project.rewrites(code.format(""), code.format(index), **options(source, "torchrl-behaviour"))


@pytest.mark.parametrize(
    ("source", "built", "words"),
    [
        ("0.1.1", "TD3Loss(a, q)", "-min(Q1, Q2)"),
        ("0.1.1", "SACLoss(a, q)", "V(next observation)"),
        ("0.1.1", "DQNLoss(a); loss.make_value_estimator(gamma=0.9)", "TD(lambda)"),
        ("0.3", "DiscreteSACLoss(a, q)", "now their sum"),
        ("0.2", "KLPENPPOLoss(a, c)", "KL(old, new)"),
        ("0.14", "CQLLoss(a, q)", "logsumexp"),
        ("0.5", "SACLoss(a, q, max_alpha=2)", "caps alpha"),
    ],
)
def test_a_changed_formula_is_named_for_old_code_alone(project, source, built, words):
    code = f"{HEAD}loss = objectives.{built}\n"
    project.leaves(code, **options("0.15", "torchrl-behaviour"))
    project.migrate(code, **options(source, "torchrl-behaviour"))
    assert any(words in each.message for each in project.report.remaining)


@pytest.mark.parametrize("use", ["x[loss.tensor_keys.sample_log_prob]", f"loss.tensor_keys.action, x[{OLD_KEY}]"])
def test_the_key_stays_todays_where_the_actor_has_it_too_or_nothing_reads_it(project, use):
    project.leaves(f"{HEAD}loss = objectives.REDQLoss(a, q)\n{use}\n", **options("0.5"))


def test_a_setting_is_only_for_its_own_class_where_the_call_may_build_another(project):
    head = "from torchrl.objectives import SACLoss, TD3Loss\n"
    code = head + "kind = SACLoss if soft else TD3Loss\nloss = kind(a, q)\n{}print(loss.tensor_keys.log_prob)\n"
    setting = 'if isinstance(loss, SACLoss):\n    loss.set_keys(log_prob="_log_prob")\n'
    assert project.rewrites(code.format(""), code.format(setting), **options("0.5")).left == []
    project.rewrites(code.format(""), code.format(""), **options("0.8"))
    assert project.left == [(3, "torchrl-loss-option", "manual")]
