"""What `verify` needs before it says that two runs agree, and what it says beside that."""

import re
import textwrap
from pathlib import Path

import pytest

from rl_migrate.runner.verify.changed_numbers import changed_numbers

stack = pytest.mark.stack
newest = pytest.mark.newest


def assert_equal(trees, *notes):
    assert trees.status == 0
    assert all(note in trees.output for note in notes)


WARM_UP = """
    import torch, walk
    weight = torch.ones(1, requires_grad=True)
    optimizer = torch.optim.SGD([weight], 0.1)

    def act(step):
        if step > 25_000 and step % 50 == 0:
            optimizer.zero_grad()
            (weight - 3).square().sum().backward()
            optimizer.step()
        return 1.0

    walk.play(10**12, act)
"""


@stack
@newest
def test_by_default_a_run_gets_past_a_long_warm_up(trees):
    trees.write(WARM_UP).verify()
    assert re.fullmatch(
        "identical: 26,249 env steps, 24 optimizer steps .* until learning had been seen", trees.verdict
    )


@stack
@newest
def test_an_optimizer_that_never_stepped_proves_nothing(trees):
    trees.write(WARM_UP, ("weight - 3", "no_such_name")).verify("--steps", "100")
    assert trees.status == 2
    assert re.match("not proved: the optimizer that the new side builds at .*main.py:3 never stepped", trees.verdict)


@stack
def test_a_large_array_is_compared_element_by_element(trees):
    script = """
        import numpy, walk

        class Screen(walk.Walk):
            def step(self, action):
                frame = numpy.zeros((84, 84), "float32")
                frame[40, 10] = 1.0
                return frame, 0.0, False, {}

        Screen().step(0)
    """
    trees.write(script, ("40, 10", "40, 11")).verify().parts("at step 1, in observation[40, 10]")
    assert_equal(trees.write(script, ("= 1.0", "= 1.000001")).verify(), "(largest gap 9.5e-07)")


INFO = """
    import time

    class Game:
        def reset(self):
            return 0

        def step(self, action):
            return 0, 0.0, False, {"lives": 3, "unread": 4, "began": time.time_ns()}

    info = Game().step(0)[3]
    lives, began = info["lives"], info["began"]
"""


def test_the_entries_of_info_that_the_script_reads_count(trees):
    trees.write(INFO, (": 3", ": 2")).verify().parts("at step 1, in info['lives']")
    assert_equal(trees.write(INFO, (": 4", ": 5")).verify(), "differs from itself between two runs in info['began']")


TABLE = """
    import collections, walk
    values = collections.defaultdict(float)

    def act(step):
        values[step % 3] += 0.001 * (1 - 0.9 * values[step % 3])
        return 1.0

    walk.play(300, act)
"""


def test_a_table_counts_although_it_steers_nothing(trees):
    assert_equal(trees.write(TABLE).verify(), "the changes to `values`")
    trees.write(TABLE, ("0.9 *", "0.8 *")).verify()
    assert trees.status == 1
    assert re.match(r"different: the runs part after step \d+, in `values`\[\d\]", trees.verdict)
    trees.write(TABLE, ("0.001", "(0.001 if step < 200 else 0.002)")).verify()
    agreed, parted = (int(re.search(rf"{words} after step (\d+)", trees.output)[1]) for words in ("agreed", "part"))
    assert agreed < 200 <= parted


BUFFER = "import collections, walk\nmemory = collections.deque(maxlen=100_000)\nwalk.play(10**12)\n"


def test_a_changed_number_may_tell_later(trees):
    trees.write(BUFFER, ("100_000", "50_000")).verify()
    assert trees.status == 2
    assert re.match("not proved: in the code, 100_000 became 50_000 at .*main.py:2, which may only tell", trees.verdict)
    assert_equal(trees.verify("--steps", "20"), "note: In the code, 100_000 became 50_000")
    trees.write(BUFFER.replace("10**12", "20"), ("100_000", "50_000")).verify().is_identical(20)


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (
            "obs = env.reset()\nif step % 1000 == 0: pass",
            "obs, _ = env.reset()\nif step % 100 == 0: pass",
            "1000 100 2",
        ),
        ("make(\n    gamma=0.99)", "make(\n    render_mode=None, gamma=0.9)", "0.99 0.9 2"),
        ("size = 10000  # 20", "size = 1e4  # 30", ""),
        ("info = result[3]; first = result[:2]", "info = result[4]; first = result[:4]", ""),
        ("StepCounter(200)", "StepCounter(199)", ""),
        ("print 10", "print('unclosed", ""),
    ],
)
def test_which_numbers_count_as_changed(trees, old, new, found):
    trees.write(old, new)
    numbers = changed_numbers(Path("old"), Path("new"), ["main.py", "gone.py"])
    assert " ".join(f"{number.old} {number.new} {number.line[1]}" for number in numbers) == found


CART = """
    import gymnasium
    env = gymnasium.make("CartPole-v1", max_episode_steps=LIMIT)
    env.reset(seed=0)
    env.action_space.seed(1)
    for step in range(60):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
"""


@stack
@newest
@pytest.mark.parametrize("limit", ["5", "500"])
def test_a_time_limit_that_was_never_reached_is_told(trees, limit):
    trees.write(CART.replace("LIMIT", limit)).verify().is_identical(60)
    assert ("No episode reached a time limit" in trees.output) == (limit == "500")
    assert "other episodes" not in trees.output


@stack
@newest
def test_a_space_that_is_reseeded_each_episode(trees):
    trees.write(CART.replace("LIMIT", "5"), ("env.reset()", "env.reset(), env.action_space.seed(1)")).verify()
    trees.parts("after step 5, in the seed of a space")


OLD_PENDULUM = """
    import gym, numpy
    env = gym.make("Pendulum-v0")
    env.seed(0)
    print(env.spec.id, "on", gym.__version__)
    observation = env.reset()
    for step in range(450):
        observation, reward, done, _ = env.step(numpy.sign(observation[2:]) * 2)
        if done:
            print(round(reward, 2))
            observation = env.reset()
"""
NEW_PENDULUM = """
    import gymnasium, numpy
    env = gymnasium.make("Pendulum-v1")
    print(env.spec.id, "on", gymnasium.__version__)
    observation, _ = env.reset(seed=0)
    for step in range(450):
        observation, reward, *ends, _ = env.step(numpy.sign(observation[2:]) * 2)
        if any(ends):
            print(round(reward, 2))
            observation, _ = env.reset()
"""


@stack
@newest
@pytest.mark.parametrize(
    ("right", "wrong", "where"),
    [("", "", ""), ("* 2", "* (2 - (step == 300))", "at step 301, in action"), ('v1"', 'v1", g=9', "at step 1, in")],
)
def test_the_agent_is_judged_on_an_env_whose_dynamics_have_changed(trees, right, wrong, where):
    trees.write(OLD_PENDULUM, NEW_PENDULUM.replace(right, wrong)).verify("--from", "gym==0.19", python=None)
    assert trees.verdict.startswith(f"different: the runs part {where}" if where else "equal")
    assert ("Pendulum-v1 has other dynamics than Pendulum-v0" in trees.output) == ("g=9" not in wrong)


@stack
def test_rounding_in_a_chaotic_env_does_not_grow(trees):
    script = """
        import numpy

        class Chaos:
            def reset(self):
                self.x = 0.3

            def step(self, action):
                self.x = 3.9 * self.x * (1 - self.x)
                return self.x, 0.0, False, {}

        env = Chaos()
        env.reset()
        for _ in range(200):
            env.step(0)
    """
    assert_equal(trees.write(script, ("(1 - self.x)", "float(numpy.float32(1 - self.x))")).verify(), "200 env steps")
    trees.write(script, ("3.9 ", "3.90002 ")).verify()
    assert trees.status == 1


@stack
@newest
def test_a_librarys_reprs_and_logs_are_notes(trees):
    script = """
        import logging, gymnasium, walk
        walk.play(3)
        logging.getLogger("torchrl").error("began")
        print("space:", gymnasium.spaces.Discrete(2), "return", 7)
    """
    new = script.replace("began", "has begun").replace("Discrete(2)", "MultiBinary(2)")
    assert_equal(trees.write(script, new).verify(), "note: The libraries' own logs")
    trees.write(script, new.replace("7", "8")).verify().parts("after step 3, in printed text")


def test_a_draw_from_another_distribution_gives_way_to_the_reset_that_caused_it(trees):
    script = """
        import random, walk
        env = walk.Walk()
        for episode in range(2):
            (place,) = env.reset()
            env.step(random.gauss(place, 1))
    """
    trees.write(script, ("env.reset()", "[0.0] if episode else env.reset()")).verify().parts("at step 2, in reset")
    trees.write(script, ("place, 1", "place, 1 + episode")).verify()
    trees.parts("after step 1, in the distribution of a random draw")


def test_a_draw_that_the_new_side_leaves_out_is_named(trees):
    trees.write("import random, walk\nwalk.play(3, lambda _: random.gauss(1, 2))", ("random.gauss(1, 2)", "1.0"))
    trees.verify().parts("at step 1, in action")
    assert "Just before, the new side left out a draw, normal(mean=1, std=2), that the old side makes" in trees.output


@stack
@newest
def test_another_time_limit_that_no_episode_reaches(trees):
    trees.write(CART.replace(", max_episode_steps=LIMIT", ""), ("v1", "v0")).verify()
    assert trees.status == 2
    assert trees.verdict.startswith("not proved: the time limit was 500 steps and is now 200 steps, and no episode")


@pytest.mark.parametrize(
    ("setup", "table"),
    [
        ("walk.values = [0.0, 0.0]", "walk.values"),
        ("class Agent:\n    values = [0.0, 0.0]", "Agent.values"),
        ("class Agent: pass\nagents = {'red': Agent()}\nagents['red'].values = [0.0, 0.0]", "agents['red'].values"),
        ("import types\nagent = types.SimpleNamespace(values=[0.0, 0.0])", "agent.values"),
    ],
)
def test_where_a_table_may_lie(trees, setup, table):
    script = f"import walk\n{setup}\ndef act(step):\n    {table}[1] += 0.1\n    return 1.0\nwalk.play(9, act)"
    script = script.replace("walk.play(9, act)", "env = walk.Walk()\nenv.reset()\nfor n in range(9): env.step(act(n))")
    trees.write(script, ("0.1", "0.2")).verify().parts(f"after step 1, in `{table}`[1]")


@stack
def test_a_data_frame_is_a_table(trees):
    pytest.importorskip("pandas")
    script = "import pandas\nframe = pandas.DataFrame([[0.0, 0.0]])" + textwrap.dedent(TABLE)
    script = script.replace("values[step % 3]", "frame.loc[0, 1]")
    trees.write(script, ("0.9 *", "0.5 *")).verify()
    assert re.match(r"different: the runs part after step \d+, in `frame`", trees.verdict)


def test_a_new_side_that_is_only_slower_has_not_hung(trees):
    trees.write("import time, walk\nwalk.play(100, lambda step: 1.0)", ("1.0", "time.sleep(0.2) or 1.0"))
    trees.verify("--timeout", "8")
    assert trees.status == 2
    assert trees.verdict.startswith("not proved: the new side got less far than the old in the main process")


@stack
@newest
def test_optimizers_that_were_grouped_step_through_the_new_one(trees):
    script = """
        import torch
        first, second = torch.ones(1, requires_grad=True), torch.ones(2, requires_grad=True)
        one = torch.optim.SGD([first], 0.1)
        other = torch.optim.SGD([second], 0.2)
        both = torch.optim.SGD(one.param_groups + other.param_groups)
        (first + second).sum().backward()
        both.step()
    """
    assert trees.write(script).verify().verdict.startswith("identical")
    assert "main.py:4 never stepped" in trees.write(script.replace(" + other.param_groups", "")).verify().verdict


@stack
@newest
def test_draws_whose_numbers_cannot_be_read_are_passed_over(trees):
    script = """
        import torch, walk
        torch.nn.Linear(2, 2, device="meta")
        torch.vmap(torch.randn_like, randomness="different")(torch.ones(2, 3))
        walk.play(3)
    """
    trees.write(script).verify().is_identical(3)


def test_a_copied_check_of_an_env_is_passed_over_as_the_librarys_was(trees):
    script = """
        import random, walk

        # Copied by rl-migrate (torchrl helper check_and_seed).
        def renamed(
            env,
        ):
            env.reset()
            env.step(random.random())

        def own(env):
            env.reset()
            env.step(random.random())

        pass
        walk.play(3)
    """
    trees.write(script, ("pass", "renamed(walk.Walk())")).verify().is_identical(3)
    trees.write(script, ("pass", "own(walk.Walk())")).verify().parts("at step 1, in action")


@stack
@newest
def test_a_tiny_gap_in_a_torchrl_env_points_to_the_tolerance(trees):
    script = """
        from torchrl.envs import GymEnv, RewardScaling, TransformedEnv
        TransformedEnv(GymEnv("CartPole-v1"), RewardScaling(0.0, 1.0)).rollout(2)
    """
    trees.write(script, ("1.0", "1.00003")).verify().parts("at step 1, in reward")
    assert "possible cause: A gap this small may be rounding" in trees.output
