"""Mistakes that people make in a migration, and the place at which each first changes a value.

Each folder of `programs` holds `old.py`, for gym 0.21 and torch 1.13, and its faithful migration `new.py`.
"""

from typing import NamedTuple


class Mistake(NamedTuple):
    program: str
    right: str
    wrong: str
    place: str
    """A regular expression for the place in the verdict."""


def _update(number):
    return f"at optimizer step {number}"


STEPS = {"actor_critic": 1150, "dqn": 1212, "loop": 420, "q_table": 1150, "torchrl_loop": 230, "vector": 230}
"""The env steps of each program."""

_SEEDING = {
    "a reseed every episode": Mistake("loop", "env.reset()", "env.reset(seed=3)", "at step 201, in reset"),
    "the seed dropped": Mistake("loop", "seed=3", "", "at step 1, in reset"),
    "another seed": Mistake("loop", "seed=3", "seed=4", "at step 1, in reset"),
    "a reset only to seed": Mistake("loop", "reset(seed=3)", "reset(seed=3) and env.reset()", "at step 1, in reset"),
    "the seed of the action space lost": Mistake(
        "dqn", "env.action_space.seed(2)\n", "", "before the first step, in the seed of a space"
    ),
    "torch no longer seeded by the env": Mistake(
        "torchrl_loop", "torch.manual_seed(3)\n", "", "before the first step, in the seed of torch"
    ),
    "torch reseeded every episode": Mistake(
        "actor_critic", "env.reset()\n", "env.reset()\n        torch.manual_seed(0)\n", "(after step 200|at step 201)"
    ),
}

_ENDING = '    if terminated or truncated:\n        print("timed out:", truncated)\n'
_ENVS = {
    "truncation dropped": Mistake(
        "loop", _ENDING, '    if truncated: print("timed out:", True)\n    if terminated:\n', "at step 201, in reset"
    ),
    "flags swapped": Mistake(
        "loop", "terminated, truncated, info\n", "truncated, terminated, info\n", "at step 200, in truncated"
    ),
    "a wrapper blind to truncation": Mistake(
        "loop", "(terminated or truncated)", "terminated", "at step 200, in reward"
    ),
    "another time limit": Mistake("loop", 'v0")', 'v0", max_episode_steps=500)', "at step 200, in reward"),
    "an attribute set on the wrapper": Mistake("loop", "unwrapped.gravity", "gravity", "at step 50, in observation"),
    "a wrapper lost": Mistake(
        "actor_critic",
        'gym.wrappers.TransformReward(gym.make("Pendulum-v1"), lambda reward: reward / 8)',
        'gym.make("Pendulum-v1")',
        "at step 1, in reward",
    ),
    "a reward cast to a whole number": Mistake(
        "loop", "return observation, reward,", "return observation, int(reward),", "at step 1, in reward"
    ),
    "observations in half precision": Mistake(
        "loop",
        "return observation,",
        'return observation.astype("float16").astype("float32"),',
        "at step 1, in observation",
    ),
    "the old key of the time limit, printed": Mistake(
        "loop", '", truncated)', '", info.get("TimeLimit.truncated", False))', "(at|after) step 200"
    ),
    "next-step autoreset": Mistake("vector", ', autoreset_mode="SameStep"', "", "at step 200, in observation"),
    "done read at the root": Mistake("torchrl_loop", '["next", "done"]', '["done"]', "at step 201, in reset"),
}

_FIRST_DRAW = "before the first step, in the distribution of a random draw"
_SAMPLING = {
    "probabilities passed as logits": Mistake("loop", "probs=", "logits=", _FIRST_DRAW),
    "the variance passed as the deviation": Mistake("actor_critic", "log_std.exp()", "log_std.exp() ** 2", _FIRST_DRAW),
    "the mean in place of a sample": Mistake("actor_critic", "distribution.sample()", "distribution.mean", "at step 1"),
}

_TABLE = "after step 1143, in `table`"  # The first look at it after step 1,101.
# All of these lie behind a warm-up of more than 1,000 steps.
_LEARNING = {
    "a timeout taken for a fall": Mistake("dqn", "state, terminated)", "state, terminated or truncated)", _update(1)),
    "flags swapped in the target": Mistake("dqn", "state, terminated)", "state, truncated)", _update(1)),
    "the old key of the time limit, in the target": Mistake(
        "dqn",
        "state, terminated)",
        'state, (terminated or truncated) and not info.get("TimeLimit.truncated", False))',
        _update(1),
    ),
    # Adam's first step follows only the signs of the gradient.
    "a changed discount": Mistake("dqn", "0.99", "0.9", _update(1)),
    "another loss function": Mistake("dqn", "smooth_l1_loss", "mse_loss", _update(1)),
    "a loss that broadcasts": Mistake("dqn", ".squeeze(1)\n", "\n", _update(1)),
    "another learning rate": Mistake("dqn", "lr=0.01", "lr=0.001", _update(1)),
    "gradients never cleared": Mistake("dqn", "    optimizer.zero_grad()\n", "", _update(2)),
    "the target network never updated": Mistake("dqn", "(online.state_dict())", "(target.state_dict())", _update(6)),
    "the target not detached": Mistake("actor_critic", "(next_states).detach()", "(next_states)", _update(1)),
    "a sum in place of the mean": Mistake("actor_critic", "gains.mean()", "gains.sum()", _update(1)),
    "the gradient not clipped": Mistake(
        "actor_critic", "        nn.utils.clip_grad_norm_(parameters, 1.0)\n", "", _update(1)
    ),
    # The ratios are all 1 until the policy has moved.
    "the ratio not clipped": Mistake("actor_critic", "ratios.clamp(0.98, 1.02)", "ratios", _update(2)),
    "momentum lost": Mistake("actor_critic", ", momentum=0.9", "", _update(1)),
    "a parameter left out of the optimizer": Mistake(
        "actor_critic", "SGD(parameters", "SGD(parameters[:-1]", _update(1)
    ),
    "dropout turned off": Mistake(
        "actor_critic", "        learn(rollout)", "        critic.eval()\n        learn(rollout)", _update(1)
    ),
    "a mean over the table's row": Mistake("q_table", "].max()", "].mean()", _TABLE),
    "a table updated too fast": Mistake("q_table", "+= 0.1", "+= 0.5", _TABLE),
}

MISTAKES = _SEEDING | _ENVS | _SAMPLING | _LEARNING
