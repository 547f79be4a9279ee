"""What a CartPole step costs on the gym shim, beside gymnasium and shimmy, and what 100,000 ids cost.

    python benchmarks/gym_shim.py [FOLDER]

shimmy needs a real gym. FOLDER holds both, apart from the installed packages:
`pip install --no-deps --target FOLDER shimmy gym==0.23.1 gym-notices`. Exits with 1 above 1.1 times gymnasium's step.
"""

import platform
import sys
import time
import warnings

import gymnasium

from rl_migrate import shims

LIMIT = 1.1
ROUNDS = 60
STEPS = 1000
IDS = 100_000
ID = "CartPole-v1"


def microseconds_per_step(env):
    """With the resets. Each env here gives the end of an episode by a pole's fall as its third value."""
    env.reset()
    start = time.process_time()
    for at in range(STEPS):
        if env.step(at & 1)[2]:
            env.reset()
    return (time.process_time() - start) / STEPS * 1e6


def peers(folder):
    sys.path.insert(0, folder)
    import gym
    import shimmy

    envs = {
        f"real gym {gym.__version__}": gym.make(ID),
        f"shimmy {shimmy.__version__} on that gym": shimmy.GymV21CompatibilityV0(env=gym.make(ID)),
    }
    sys.path.remove(folder)
    for name in [name for name in sys.modules if name.partition(".")[0] == "gym"]:
        del sys.modules[name]
    return envs


def seconds_to_register(register, count):
    start = time.process_time()
    for at in range(count):
        register(f"Task{at}-v0", entry_point="tasks:Task", kwargs={"number": at}, max_episode_steps=50)
    return time.process_time() - start


def main():
    warnings.simplefilter("ignore")
    own = f"gymnasium {gymnasium.__version__}"
    envs = {own: gymnasium.make(ID), **(peers(sys.argv[1]) if sys.argv[1:] else {})}
    for release in ("0.21", "0.23", "0.25", "0.26"):
        with shims.install(gym=release):
            import gym

            envs[f"shim as gym {release}"] = gym.make(ID)
    # The rounds take turns, so that a busy machine slows all alike.
    rounds = [list(map(microseconds_per_step, envs.values())) for _ in range(ROUNDS)]
    best = dict(zip(envs, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"Python {platform.python_version()}, {platform.machine()}; CPU time, best of {ROUNDS}")
    for name, cost in best.items():
        print(f"{name:32}{cost:6.2f} us {cost / best[own]:6.2f} x")

    few = IDS // 20
    theirs = seconds_to_register(gymnasium.register, few)
    with shims.install(gym="0.21"):
        import gym

        ours = seconds_to_register(gym.register, IDS)
    print(f"registering: the shim {IDS:,} ids in {ours:.2f} s, gymnasium {few:,} in {theirs:.2f} s")
    return int(any(cost > LIMIT * best[own] for name, cost in best.items() if name.startswith("shim as")))


if __name__ == "__main__":
    sys.exit(main())
