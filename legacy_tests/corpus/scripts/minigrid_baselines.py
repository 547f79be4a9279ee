"""Trains Stable-Baselines3 2 on gym-minigrid's own env and wrappers, and prints what happened as JSON."""

import json

import gymnasium
import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env

from rl_migrate import shims

shims.install(gym="0.21", packages="gym_minigrid")

import gym  # noqa: E402
from gym_minigrid.wrappers import ImgObsWrapper  # noqa: E402

ID = "MiniGrid-Empty-5x5-v0"


def train(env):
    model = stable_baselines3.PPO("MlpPolicy", env, n_steps=128, batch_size=64, n_epochs=2, seed=0, device="cpu")
    before = torch.nn.utils.parameters_to_vector(model.policy.parameters()).clone()
    model.learn(4 * 128 * model.n_envs)
    change = (torch.nn.utils.parameters_to_vector(model.policy.parameters()) - before).abs().max().item()
    return {"steps": model.num_timesteps, "episodes": len(model.ep_info_buffer), "change": change}


def old_env():
    return gym.wrappers.FlattenObservation(ImgObsWrapper(gym.make(ID)))


def modern_env():
    wrappers = gymnasium.wrappers
    return wrappers.FlattenObservation(wrappers.FilterObservation(gymnasium.make(ID), ["image"]))


print(json.dumps([stable_baselines3.__version__, train(old_env()), train(make_vec_env(modern_env, 2))]))
