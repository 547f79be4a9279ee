"""Trains one of BenchMARL's algorithms on VMAS's `balance`, and prints how many of the policy's tensors changed."""

import sys
from pathlib import Path

import torch
from benchmarl import algorithms
from benchmarl.environments import VmasTask
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models.mlp import MlpConfig

config = ExperimentConfig.get_from_yaml()
# The defaults log to a web service, and render.
config.loggers, config.render, config.create_json, config.evaluation = [], False, False, True
config.save_folder, config.checkpoint_interval, config.max_n_iters = str(Path.cwd()), 0, 3
config.evaluation_interval, config.evaluation_episodes = 200, 2
config.on_policy_collected_frames_per_batch = config.off_policy_collected_frames_per_batch = 200
config.on_policy_n_envs_per_worker = config.off_policy_n_envs_per_worker = 2
config.on_policy_n_minibatch_iters, config.on_policy_minibatch_size = 2, 100
config.off_policy_n_optimizer_steps, config.off_policy_train_batch_size, config.off_policy_memory_size = 4, 50, 1000

experiment = Experiment(
    task=VmasTask.BALANCE.get_from_yaml(),
    algorithm_config=getattr(algorithms, sys.argv[1]).get_from_yaml(),
    model_config=MlpConfig.get_from_yaml(),
    critic_model_config=MlpConfig.get_from_yaml(),
    seed=0,
    config=config,
)
before = [each.detach().clone() for each in experiment.policy.parameters()]
experiment.run()
after = list(experiment.policy.parameters())
changed = sum(not torch.equal(old, new) for old, new in zip(before, after, strict=True))
is_finite = all(each.isfinite().all() for each in after)
print("trained", experiment.n_iters_performed, changed, len(after), is_finite)
