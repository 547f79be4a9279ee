"""Mistakes that people make in a migration. Each is planted in a faithful one, and must be found at its step."""

import sys

import pytest

from rl_migrate.codemods import migrate

pytestmark = [pytest.mark.stack, pytest.mark.newest]

# MountainCar's time limit is 200 steps, and these policies never reach the goal.
OLD_LOOP = """
import gym

class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        return observation, reward + 5 * done, done, info

env = Bonus(gym.make("MountainCar-v0"))
env.seed(3)
observation = env.reset()
for step in range(1, 421):
    if step == 50:
        env.unwrapped.force = 0.0005
    observation, reward, done, info = env.step(2 if observation[0] < -0.5 else 0)
    if done:
        print("timed out:", info.get("TimeLimit.truncated", False))
        observation = env.reset()
"""
NEW_LOOP = """
import gymnasium as gym

class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward + 5 * (terminated or truncated), terminated, truncated, info

env = Bonus(gym.make("MountainCar-v0"))
observation, _ = env.reset(seed=3)
for step in range(1, 421):
    if step == 50:
        env.unwrapped.force = 0.0005
    observation, reward, terminated, truncated, info = env.step(2 if observation[0] < -0.5 else 0)
    if terminated or truncated:
        print("timed out:", truncated)
        observation, _ = env.reset()
"""
ENDING = '    if terminated or truncated:\n        print("timed out:", truncated)\n'
IN_A_LOOP = {
    "truncation dropped": (ENDING, '    if truncated: print("timed out:", True)\n    if terminated:\n', 201, "reset"),
    "a reseed every episode": ("env.reset()", "env.reset(seed=3)", 201, "reset observation"),
    "the seed dropped": ("seed=3", "", 1, "reset observation"),
    "a reset only to seed": ("env.reset(seed=3)", "env.reset(seed=3) and env.reset()", 1, "reset observation"),
    "flags swapped": ("), terminated, truncated, info", "), truncated, terminated, info", 200, "truncated"),
    "a wrapper blind to truncation": ("(terminated or truncated)", "terminated", 200, "reward"),
    "another time limit": ('v0")', 'v0", max_episode_steps=500)', 200, "reward"),
    "an attribute set on the wrapper": ("env.unwrapped.force", "env.force", 50, "observation"),
}


def under_shims(trees):
    return trees.verify("--from", "gym==0.23", python=None)


def test_the_faithful_loop_is_identical_and_the_proof_is_called_weaker(trees):
    under_shims(trees.write(OLD_LOOP, NEW_LOOP)).is_identical(420)
    assert "old side: under the shims" in trees.output
    assert "weaker proof" in trees.output


@pytest.mark.parametrize("mistake", IN_A_LOOP)
def test_in_a_loop(trees, mistake):
    right, wrong, step, field = IN_A_LOOP[mistake]
    assert right in NEW_LOOP
    under_shims(trees.write(OLD_LOOP, NEW_LOOP.replace(right, wrong))).parts(f"at step {step}, in {field}")


def test_the_old_key_of_the_time_limit(trees):
    trees.write(OLD_LOOP, NEW_LOOP.replace('", truncated)', '", info.get("TimeLimit.truncated", False))'))
    under_shims(trees).parts("after step 200, in printed text")
    assert "old: timed out: True\n" in trees.output
    assert "new: timed out: False\n" in trees.output


@pytest.mark.parametrize("kind", ["Sync", "Async"])
def test_next_step_autoreset(trees, kind):
    loop = f"""
        import gym
        if __name__ == "__main__":
            envs = gym.vector.{kind}VectorEnv([lambda: gym.make("MountainCar-v0")] * 2)
            envs.reset()
            for _ in range(230):
                envs.step([0, 2])
            envs.close()
    """
    new = loop.replace("import gym", "import gymnasium as gym")
    under_shims(trees.write(loop, new.replace("* 2)", '* 2, autoreset_mode="SameStep")'))).is_identical(230)
    under_shims(trees.write(loop, new)).parts("at step 200, in observation")
    assert "possible cause: Next-step autoreset" in trees.output


def test_a_changed_discount(trees):
    learner = """
        import gymnasium, torch
        env, value = gymnasium.make("CartPole-v1"), torch.nn.Linear(4, 1)
        optimizer = torch.optim.SGD(value.parameters(), lr=0.1)
        observation, _ = env.reset()
        for step in range(1, 7):
            following, reward, *_ = env.step(step % 2)
            if step % 4 == 0:
                target = reward + 0.9 * value(torch.tensor(following)).detach()
                (value(torch.tensor(observation)) - target).square().sum().backward()
                optimizer.step()
            observation = following
    """
    trees.write(learner, ("0.9", "0.99")).verify().parts("at optimizer step 1, after step 4, in the loss")
    assert "main.py:9  (value(torch.tensor(observation)) - target)" in trees.output


def test_torchrl_root_done(trees):
    loop = """
        from torchrl.envs import GymEnv, StepCounter, TransformedEnv, step_mdp
        env = TransformedEnv(GymEnv("MountainCar-v0"), StepCounter(7))
        data = env.reset()
        for _ in range(12):
            data = env.rand_step(data)
            data = env.reset() if data["next", "done"] else step_mdp(data)
    """
    trees.write(loop, ('["next", "done"]', '["done"]')).verify().parts("at step 8, in reset")
    assert 'read ("next", "done")' in trees.output


UNSEEDED = """
import gym

class Dice(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(1000)
    def __init__(self):
        self.seed()
    def seed(self, seed=None):
        self.np_random, _ = gym.utils.seeding.np_random(seed)
    def reset(self):
        return self.np_random.randint(1000)
    def step(self, action):
        return self.np_random.randint(1000), self.np_random.randn(), False, {}

envs = [gym.make("CartPole-v1"), gym.make("CartPole-v1"), gym.make("Acrobot-v1"), Dice()]
assert len({str(env.reset()) for env in envs}) == 4
for env in envs * 5:
    env.step(env.action_space.sample())
"""


@pytest.mark.parametrize("release", ["0.21", "0.23"])
def test_what_the_script_does_not_seed_is_seeded_alike_across_generators(trees, release):
    new = UNSEEDED.replace("import gym", "import gymnasium as gym").replace("False, {}", "False, False, {}")
    new = new.replace("randint(1000)\n", "randint(1000), {}\n").replace("randint", "integers")
    trees.write(UNSEEDED, new.replace("randn", "standard_normal"))
    trees.verify("--from", f"gym=={release}", python=None).is_identical(20)


SEEDED = """
dice = Dice()
dice.seed(3)
for env in envs[:2]:
    env.seed(1)
    env.action_space.seed(2)
pair = gym.spaces.Tuple([env.action_space, gym.spaces.Box(0, 1, (4,))])
pair.seed(4)
print(dice.reset(), env.reset()[0], env.step(env.action_space.sample())[1], int(pair.sample()[0]))
"""


@pytest.mark.parametrize("release", ["0.21", "0.23"])
def test_the_streams_that_a_rewrite_keeps_are_followed(trees, release):
    trees.write(UNSEEDED + SEEDED)
    migrate("new", source=f"gym=={release}")
    trees.verify("--from", f"gym=={release}", python=None).is_identical(21)
    assert "other episodes" not in trees.output


def test_the_random_stream_of_gym_021_is_followed_and_named(trees):
    trees.write(OLD_LOOP, NEW_LOOP).verify("--from", "gym==0.21", python=None)
    assert (trees.status, trees.verdict[:6]) == (0, "equal:")
    assert "Your seeds will now give other episodes: they give other draws for an env at main.py:" in trees.output


@pytest.mark.skipif(sys.platform != "linux", reason="forks its workers")
def test_a_parallel_env_whose_random_actions_do_not_hang_on_torchs_other_draws(trees):
    """Releases of TorchRL draw in different ways, for which the extra draw stands in."""
    script = """
        import torch
        from torchrl.envs import GymEnv, ParallelEnv
        env = ParallelEnv(2, lambda: GymEnv("CartPole-v1"), mp_start_method="fork")
        torch.rand(1)
        actions = env.rollout(40, break_when_any_done=False)["action"]
        assert 0.2 < actions[..., 0].float().mean() < 0.8
        env.close()
    """
    trees.write(script, ("rand(1)", "rand(7)")).verify().is_identical(40)


@pytest.mark.stack
def test_a_collector_keeps_its_reset_beside_that_of_a_rollout(trees):
    source = """
        from torchrl.collectors import Collector
        from torchrl.envs import GymEnv, StepCounter, TransformedEnv

        env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter(5))
        for batch in Collector(env, None, frames_per_batch=5, total_frames=15):
            env.rollout(2)
        """
    assert trees.write(source).verify().verdict.startswith("identical: 21 env steps")
