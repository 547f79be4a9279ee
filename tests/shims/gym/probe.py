"""Uses gym in many ways, and says what came of each. It runs alike on a real gym and on the shim.

To record a release, on its real stack: python tests/shims/gym/probe.py > tests/shims/gym/recorded/0.21.json
"""

import contextlib
import copy
import hashlib
import importlib
import io
import json
import pickle
import re
import tempfile
import warnings
from pathlib import Path

import numpy as np

ENV_NAMES = (
    "CartPole Acrobot MountainCar MountainCarContinuous Pendulum FrozenLake FrozenLake8x8 Taxi Blackjack CliffWalking"
)
MAIN_MODULES = "envs envs.classic_control envs.toy_text error spaces utils utils.seeding vector vector.utils wrappers"


def plain(value):
    """With the types that a program can tell apart. The last digits of a float64 depend on the machine."""
    if isinstance(value, dict):
        return [type(value).__name__, {str(key): plain(value[key]) for key in sorted(value, key=str) if key != "t"}]
    if isinstance(value, (list, tuple)):
        return [type(value).__name__, *map(plain, value)]
    if isinstance(value, (np.ndarray, np.generic)):
        return [str(value.dtype), plain(value.tolist())]
    if hasattr(value, "__array__"):
        return [type(value).__name__, plain(np.asarray(value))]
    return f"{value:.7g}f" if isinstance(value, float) else repr(value)


def digest(value):
    return hashlib.sha256(json.dumps(plain(value)).encode()).hexdigest()[:12]


class Probe:
    def __init__(self, gym):
        self.gym, self.series = gym, int(gym.__version__.split(".")[1])

    def results(self):
        return {**{name: plain(case()) for name, case in self.cases()}, "names": self.names()}

    def names(self):
        """The modules, but for single envs, and the classes and functions that the main ones offer."""
        root = Path(self.gym.__file__).parent
        paths = [".".join(file.relative_to(root).with_suffix("").parts) for file in root.rglob("*.py")]
        paths = {path.replace("__init__", "").rstrip(".") for path in paths if not re.search(r"test|envs\..*\.", path)}
        found = dict.fromkeys(sorted(paths), "")
        for path in (each for each in ["", *MAIN_MODULES.split()] if each in paths or each.startswith("envs")):
            members = vars(importlib.import_module(f"gym.{path}".rstrip("."))).items()
            own = [name for name, each in members if str(getattr(each, "__module__", "")).startswith("gym")]
            found[path] = " ".join(sorted(name for name in own if not name.startswith("_")))
        return found

    def cases(self):
        # Taxi-v2 had another map.
        for name in (each for each in ENV_NAMES.split() if self.series >= 20 or each != "Taxi"):
            yield f"episodes of {name}", lambda name=name: self.episodes(self.make(name))
        for name, build in self.spaces().items():
            yield f"space {name}", lambda build=build: self.space(build())
        for name, build in self.wrapped().items() if self.series >= 20 else ():
            yield f"wrapper {name}", lambda build=build: self.episodes(build(), 230)
        for kind in ("SyncVectorEnv", "AsyncVectorEnv") if self.series >= 20 else ():
            for name in ("CartPole", "Blackjack"):
                yield f"{kind} of {name}", lambda kind=kind, name=name: self.vector(kind, name)
        for case in (self.generator, self.chain, self.own_env, self.text, self.errors, self.monitor, self.copies):
            yield case.__name__, case

    def make(self, name, **kwargs):
        registry = self.gym.envs.registry
        ids = [spec.id for spec in (registry.values() if self.series >= 26 else registry.all())]
        return self.gym.make(max(id for id in ids if id.startswith(f"{name}-v")), **kwargs)

    def start(self, env, seed):
        if self.series >= 26:
            return env.reset(seed=seed)
        env.seed(seed)
        return env.reset()

    def seed_space(self, space, seed):
        return self.gym.spaces.seed(seed) if self.series < 11 else space.seed(seed)

    def episodes(self, env, steps=600):
        self.seed_space(env.action_space, 4)
        seen = [self.start(env, 3)]
        for _ in range(steps):
            seen.append(env.step(env.action_space.sample()))
            if any(seen[-1][2:-1]):
                seen.append(env.reset())
        if self.series < 20 and not hasattr(env.unwrapped, "state"):  # Which integers were numpy's is not kept.
            seen = json.loads(json.dumps(seen, default=int), parse_int=float)
        return [seen[:2], len(seen), digest(seen)]

    def spaces(self):
        spaces = self.gym.spaces
        ends = np.array([-np.inf, 0, -np.inf, -1], np.float32), np.array([np.inf, np.inf, 2, 1], np.float32)
        early = {
            "Discrete": lambda: spaces.Discrete(7),
            "Box": lambda: spaces.Box(-1, 2, (2, 2), np.float32),
            "Tuple": lambda: spaces.Tuple([spaces.Discrete(9), spaces.Box(0, 1, (2,), np.float32)]),
            "Dict": lambda: spaces.Dict({"b": spaces.Discrete(9), "a": spaces.Dict({"c": spaces.MultiBinary(3)})}),
        }
        later = {
            "Box of bytes": lambda: spaces.Box(0, 255, (3,), np.uint8),
            "Box without bounds": lambda: spaces.Box(*ends),
            "Box of integers": lambda: spaces.Box(-3, 3, (4,), np.int64),
            "MultiDiscrete": lambda: spaces.MultiDiscrete([3, 50]),
            "MultiBinary": lambda: spaces.MultiBinary([2, 2]),
            "Dict by keywords": lambda: spaces.Dict(z=spaces.Discrete(5), y=spaces.Discrete(50)),
        }
        return {**early, **later} if self.series >= 20 else early

    def space(self, space):
        seeds = self.seed_space(space, 11)
        samples = [space.sample() for _ in range(50)]
        found = [seeds, samples[0], digest(samples), bool(space.contains(samples[0])), space.shape]
        if self.series >= 20:
            tools = self.gym.spaces
            flat = tools.flatten(space, samples[0])
            found += [flat, tools.unflatten(space, flat), tools.flatdim(space), repr(tools.flatten_space(space))]
            found += [repr(self.gym.vector.utils.batch_space(space, 2))]
            found += [bool(copy.deepcopy(space) == space)]
        return [*found, repr(space)]

    def wrapped(self):
        wrappers, make = self.gym.wrappers, self.make
        return {
            "ClipAction": lambda: wrappers.ClipAction(make("Pendulum")),
            "FlattenObservation": lambda: wrappers.FlattenObservation(make("Blackjack")),
            "FrameStack": lambda: wrappers.FrameStack(make("CartPole"), 3),
            "NormalizeObservation": lambda: wrappers.NormalizeObservation(make("CartPole")),
            "NormalizeReward": lambda: wrappers.NormalizeReward(make("Pendulum")),
            "RecordEpisodeStatistics": lambda: wrappers.RecordEpisodeStatistics(make("Pendulum")),
            "RescaleAction": lambda: wrappers.RescaleAction(make("Pendulum"), 0, 1),
            "TimeAwareObservation": lambda: wrappers.TimeAwareObservation(make("CartPole")),
            "TimeLimit": lambda: wrappers.TimeLimit(make("CartPole"), 14),
            "TransformObservation": lambda: wrappers.TransformObservation(make("CartPole"), np.abs),
            "TransformReward": lambda: wrappers.TransformReward(make("CartPole"), np.negative),
        }

    def vector(self, kind, name):
        wrappers = self.gym.wrappers
        envs = getattr(self.gym.vector, kind)([lambda: wrappers.TimeLimit(self.make(name), 14)] * 2)
        envs = wrappers.RecordEpisodeStatistics(envs) if kind == "SyncVectorEnv" else envs
        envs.action_space.seed(4)
        seen = [self.start(envs, 3), *(envs.step(envs.action_space.sample()) for _ in range(60))]
        envs.close()
        return [seen[0], next(each for each in seen[1:] if np.any(each[2:-1])), digest(seen), repr(envs.action_space)]

    def generator(self):
        seeding = self.gym.utils.seeding
        generator, seed = seeding.np_random(2**40 + 5)
        found = [seed, generator.uniform(), generator.normal(), pickle.loads(pickle.dumps(generator)).uniform()]
        if self.series < 26:
            found += [generator.randint(9), generator.randint(2, 9, 3), generator.rand(2), generator.randn(2)]
            found += [seeding.hash_seed(1), seeding.hash_seed(7, 4), seeding.create_seed("a"), seeding.create_seed(-1)]
        return found

    def chain(self):
        limited, unlimited = self.make("CartPole"), self.make("Blackjack")
        spec = limited.spec
        return [str(limited), str(unlimited), spec.max_episode_steps, spec.reward_threshold, limited.action_space.n]

    def own_env(self):
        gym, is_late = self.gym, self.series >= 26

        class Counter(gym.Env):
            action_space = observation_space = gym.spaces.Discrete(5)

            def reset(self, **kwargs):
                self.count = 0
                return (0, {}) if is_late else 0

            def step(self, action):
                self.count += 1
                return (self.count, 0.5, action == 1, *[False] * is_late, {})

        gym.envs.register(id=f"Counter{self.series}-v0", entry_point=Counter, max_episode_steps=2)
        env = gym.make(f"Counter{self.series}-v0")
        return [[env.reset(), env.step(0), env.step(last), env.unwrapped.count] for last in (0, 1)]

    def text(self):
        env = self.make(
            "Taxi" if self.series >= 20 else "FrozenLake", **({"render_mode": "ansi"} if self.series >= 26 else {})
        )
        self.start(env, 1)
        if self.series >= 26:
            return env.render()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            frame = env.render() if self.series < 24 else env.render(mode="ansi")
        return [printed.getvalue(), self.series > 11 and frame]

    def errors(self):
        def raised(action):
            try:
                action()
            except Exception as error:
                kinds = self.gym.error.UnregisteredEnv, self.gym.error.Error, AssertionError, AttributeError
                return [isinstance(error, kind) for kind in kinds]

        make, seeding = self.gym.make, self.gym.utils.seeding
        actions = [lambda: make("Nowhere-v0"), lambda: make("CartPole-v9"), lambda: make("CartPole-v1").step(0)]
        return list(map(raised, [*actions, lambda: seeding.np_random(-1), lambda: make("CartPole-v1")._hidden]))

    def monitor(self):
        if self.series > 21:
            return hasattr(self.gym.wrappers, "Monitor")
        with tempfile.TemporaryDirectory() as folder:
            env = self.gym.wrappers.Monitor(self.make("FrozenLake"), folder, uid="u")
            self.episodes(env, 40)
            env.close()
            results = self.gym.wrappers.monitor.load_results(folder)
            names = sorted(path.name.split(".u.")[1] for path in Path(folder).iterdir())
        return [names, sorted(results), results["episode_lengths"], env.get_episode_rewards(), env.get_total_steps()]

    def copies(self):
        env = self.make("FrozenLake8x8")
        self.start(env, 5)
        return [[each.step(1)[0] for _ in range(5)] for each in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)))]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    import gym.wrappers

    lines = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in Probe(gym).results().items()]
    print("{\n" + ",\n".join(lines) + "\n}")
