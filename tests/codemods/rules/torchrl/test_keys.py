"""The rules torchrl-next-key and torchrl-step-key. In each case, `«old|new»` marks what changes."""

import random
import re

import pytest

HEAD = """\
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.data import Composite, ReplayBuffer
from torchrl.envs import CatTensors, EnvBase, GymEnv, ModelBasedEnvBase, TensorDictPrimer, Transform, step_mdp
from torchrl.objectives import DQNLoss
env = GymEnv("a")
data = env.rollout(3)
"""
OPTIONS = {"source": "torchrl==0.0.2a0", "select": ["torchrl-next-key", "torchrl-step-key"]}
MARK = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)

CASES = {
    "subscript": "data[«\"next_a\"|\"next\", \"a\"»] = data[0][«'reward'|'next', 'reward'»]",
    "methods": 'data.select("a", «"next_a"|("next", "a")»).set(«"done"|("next", "done")», x).get("b", "next_c")',
    "selected with next": 'data.select(«"reward", "done", |»"next", "a"), data.select("next"«, "reward", "done"|»)',
    "listed with next": 'keys = [«"reward", |»"next", "a"]\ndata.select(*keys)',
    "itemgetter": 'from operator import itemgetter\nget = itemgetter("a", «"done"|("next", "done")»)\nget(data)',
    "itemgetter, mapped": 'import operator\nmap(operator.itemgetter(«"next_a"|("next", "a")»), data.unbind(0))',
    "itemgetter as a key": 'import operator\nmax([data], key=operator.itemgetter(«"reward"|("next", "reward")»))',
    "itemgetter on others": 'from operator import itemgetter\nitemgetter("done")({}), itemgetter("done")(env.reset())\n'
    'data[«"done"|"next", "done"»]',
    "getitem": 'import operator\noperator.getitem(data, «"done"|("next", "done")»)',
    "mapped method": 'map(data.get, ["a", «"done"|("next", "done")»]), data.__getitem__(«"done"|("next", "done")»)',
    "field": "from dataclasses import dataclass, field\n@dataclass\nclass K:\n    a: str\n    b: str\n"
    '    c: list = field(default_factory=lambda: [«"reward"|("next", "reward")»])\n'
    'k = K("done", «"done"|("next", "done")»)\ndata[k.b], data[k.c[0]], print(k.a)',
    "named tuple": 'from collections import namedtuple\nK = namedtuple("K", "a b")\n'
    'data[K("done", «"next_a"|("next", "a")»).b]',
    "namespace": 'from types import SimpleNamespace as N\nk, other = N(a=«"done"|("next", "done")»), N(a="done")\n'
    'k.b = «"reward"|("next", "reward")»\ndata[k.a], data[k.b], print(other.a)',
    "enum": 'import enum\nclass K(str, enum.Enum):\n    A = "done"\n'
    'data[«K.A.value|("next", K.A.value) if K.A.value == "done" else K.A.value»]',
    "flag": 'import argparse\np = argparse.ArgumentParser()\np.add_argument("-k", "--a-b", default="done")\n'
    'args = p.parse_args()\ndata[«args.a_b|("next", args.a_b) if args.a_b == "done" else args.a_b»]',
    "split": 'for k in "a,done".split(","):\n    data[«k|("next", k) if k == "done" else k»]\nprint("a done".split())',
    "star": 'def f(td, *keys):\n    return td[keys[1]], print(keys[0])\nf(data, "done", «"done"|("next", "done")»)',
    "spread": 'def f(td, a, b):\n    return td[b], print(a)\nf(data, *["done", «"done"|("next", "done")»])\n'
    'f(data, **{"a": "reward", "b": «"reward"|("next", "reward")»})',
    "two stars": 'def f(td, **keys):\n    return td[keys["a"]]\nf(data, a=«"done"|("next", "done")», b="done")',
    "lambda": 'last = lambda td, key: td[key][-1]\nlast(data, «"done"|("next", "done")»)',
    "partial": "from functools import partial\ndef f(a, key):\n    return data[key], print(a)\n"
    'partial(f, "done", «"done"|("next", "done")»), partial(f, 1)(«"reward"|("next", "reward")»)',
    "called instance": "class C:\n    def __call__(self, key):\n        return data[key]\n"
    'C()(«"done"|("next", "done")»)',
    "module dict": 'parts = torch.nn.ModuleDict({"env": env})\nparts["env"].rollout(1)[«"done"|"next", "done"»]',
    "in test": '«"next_a"|("next", "a")» in data.keys(«|include_nested=True»)',
    "in an f-string": "print(f\"{data[«'next_a'|'next', 'a'»]}\")",
    "constant": 'KEY = «"next_a"|("next", "a")»\ndata[KEY]',
    "list": 'for key in ["a", «"next_a"|("next", "a")»]:\n    data[key]',
    "parameter": 'def f(td, key=«"reward"|("next", "reward")»):\n    return td[key]\nf(data)',
    "attribute": 'class A:\n    key = «"next_a"|("next", "a")»\n    def f(self):\n        return data[self.key]',
    "concatenation": 'data[«"next_" + name|"next", name»], data.get(«f"next_{name}_b"|("next", f"{name}_b")»)',
    "format": 'data[«"next_{}".format(a)|"next", "{}".format(a)»], data[«"next_%s" % a|"next", "%s" % a»]',
    "held prefix": 'P = "next_"\ndata[«P + name|"next", name»]',
    "spec": 'Composite(«next_|»a=s, **{"«next_|»b": s})["«next_|»a"], thing.observation_spec["«next_|»a"]',
    "a policy's spec": "TensorDictModule(f, spec=Composite(«a=s, next_a=s,"
    ' next_b=t|{("next", "a"): s, ("next", "b"): t}, a=s»))',
    "two keys, one test": 'for k in [«"next_a", "done"|("next", "a"), ("next", "done")»]:\n'
    "    k in data.keys(«|include_nested=True»)",
    "transform": 'CatTensors(["«next_|»a"], out_key="«next_|»b"), CatTensors(["reward"])',
    "primer": 'specs = {"«next_|»a": s}\nTensorDictPrimer(**specs)',
    "both forms": 'KEY = "«next_|»a"\nCatTensors([KEY])\ndata[«KEY|"next", KEY»]',
    "both forms, spread": 'KEYS = ["«next_|»a"]\nCatTensors(KEYS)\n'
    'data.select(*«KEYS|[("next", key) if key == "a" else key for key in KEYS]»)',
    "also a text": 'for k in ["a", "reward"]:\n    print(k, data[«k|("next", k) if k == "reward" else k»])',
    "also a text, prefixed": 'k = "next_a"\nprint(k, data[«k|"next", k.removeprefix("next_")»])',
    "module": 'TensorDictModule(f, in_keys=[«"next_a"|("next", "a")»], out_keys=["b"])',
    "module on transitions": 'TensorDictSequential(TensorDictModule(f, [«"reward"|("next", "reward")»], []))(data)',
    "policy": 'env.rollout(3, TensorDictModule(f, ["done"], ["action"]))',
    "world model": 'ModelBasedEnvBase(TensorDictSequential(TensorDictModule(f, ["«next_|»a"], ["reward"])))',
    "env output": "class A(EnvBase):\n    def _step(self, td):\n        out = td.select()\n"
    '        out["«next_|»a"] = 1\n        return out.update({"reward": 1, "done": 1})',
    "both keys at a reset": "class A(EnvBase):\n    def _reset(self, td):\n"
    '        return TensorDict({«"a": x, |»"«next_|»a": x}, [])',
    "extra output": "class A(EnvBase):\n    def _step(self, td):\n"
    '        return TensorDict({"«next_|»a": 1, "cost": 2})\ndata[«"cost"|"next", "cost"»]',
    "transform hook": 'class A(Transform):\n    def _call(self, td):\n        return td["«next_|»a"], td["reward"]',
    "data for a loss": 'td = TensorDict({"a": 1, «"next_a"|("next", "a")»: 2, «"done"|("next", "done")»: 3}, [])\n'
    'DQNLoss(f)(td)\ntd[«"done"|"next", "done"»]',
    "a later next entry": 'DQNLoss(f)(TensorDict({«"done"|("next", "done")»: 1, «"next": {"a": 2}|("next", "a"): 2»}))',
    "through a buffer": 'rb = ReplayBuffer()\nrb.extend(data)\nrb.sample()[«"reward"|"next", "reward"»]',
    "stepped in place": 'td = env.reset()\ntd["done"]\nenv.step(td)\ntd[«"done"|"next", "done"»]\nstep_mdp(td)["done"]',
    "state or transition": 'td = env.reset()\nwhile not «td|td.get("next", td)»["done"]:\n    td = env.rand_step(td)',
    "keys of a spec": 'for k in env.observation_spec.keys():\n    a = data[«k|"next", k»]\n'
    "    b = data[k«[5:]|»]«|  # keys have no next_ prefix»",
    "filter": '[data[«k|"next", k»] for k in data«|["next"]».keys() if '
    '«k.startswith("next_")|k not in ("reward", "done", "terminated", "truncated")»]',
    "collector": 'for b in Collector(env):\n    b[«"mask"]|"collector", "mask"].unsqueeze(-1)»\n'
    '    b[«"traj_ids"].squeeze(-1)|"collector", "traj_ids"]»\n    data["mask"]',
    "plain dict": 'log = {"next_observation": 1, "reward": 2}\nprint(log["reward"], "next_a" in log, dict(next_a=1))',
    "own data": 'td = TensorDict({"a": 1, "next_a": 2, "reward": 3}, [])\ntd["next_a"], td["reward"]',
    "nested already": 'data["next", "reward"], data["next"]["done"], data.get(("agents", "reward"))',
    "identifiers": "next_observation = f(next_state=1)",
}


def sides(case):
    return [HEAD + MARK.sub(side, case) + "\n" for side in (r"\1", r"\2")]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rewrite(project, case):
    assert project.rewrites(*sides(case), **OPTIONS).left == []


@pytest.mark.parametrize("seed", range(3))
def test_the_names_of_variables_play_no_part(project, seed):
    chance = random.Random(seed)
    names = dict(
        zip(["data", "td", "env", "KEY"], chance.sample(["info", "cfg", "next_obs", "x1", "opt"], 4), strict=True)
    )
    case = CASES[chance.choice(["constant", "both forms", "stepped in place", "data for a loss"])]
    renamed = (re.sub(r"(?<![\w.])(data|td|env|KEY)\b", lambda word: names[word[1]], each) for each in sides(case))
    project.rewrites(*renamed, **OPTIONS)


def test_a_key_is_followed_across_files(project):
    files = {"keys.py": 'KEY = "next_a"\n', "main.py": HEAD + "import keys\nCatTensors([keys.KEY])\ndata[keys.KEY]\n"}
    assert project.migrate(files, **OPTIONS).read("keys.py") == 'KEY = "a"\n'
    assert project.read().endswith('data["next", keys.KEY]\n')


@pytest.mark.parametrize(
    ("code", "source", "kind"),
    [
        ('def f(batch):\n    return batch["next_a"]', "==0.0.2a0", "unsafe"),
        ('def f(batch):\n    return batch["reward"]', "==0.0.3", "unsafe"),
        ('data["done"]', ">=0.0.3", "unsafe"),
        ('set(data.keys()) == {"next_a"}', "==0.0.2a0", "unsafe"),
        ('def f():\n    return TensorDict({"a": 1, "next_a": 2})', "==0.0.2a0", "unsafe"),
        ('elsewhere(key="next_pixels")', "==0.0.2a0", "manual"),
        ('[k for k in data.keys() if k == "reward"]', "==0.0.3", "manual"),
        ('any(k.startswith("next_") for k in data.keys())', "==0.0.2a0", "manual"),
        ('DQNLoss(f)(TensorDict({"reward": 1, "next": other}))', "==0.0.3", "manual"),
        ('next(iter(Collector(env)))["step_count"]', "==0.0.3", "manual"),
        ('data["reward"]', "==0.1.0", "manual"),
    ],
)
def test_what_is_only_reported(project, code, source, kind):
    project.migrate(HEAD + code, **OPTIONS | {"source": f"torchrl{source}"})
    assert (project.report.changes, [each[2] for each in project.left]) == ((), [kind])


@pytest.mark.parametrize("source", ["torchrl==0.1.1", "torchrl==0.15", ()])
def test_later_code_keeps_its_keys(project, source):
    project.leaves(HEAD + 'data["next_goal"], data["done"], unknown["reward"]', **OPTIONS | {"source": source})


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ('KEY = "reward"\ndata.select("next", KEY)', ["manual"]),
        ('data.select("next",  # all of it\n    "done")', ["manual"]),
        ('list(data["next"].values()), data.get("next").items()', ["manual", "manual"]),
        ('data["next"].exclude("reward", "done").values(), "a" in data["next"].keys()', []),
        ('data.exclude("next")["reward"]', ["unsafe"]),
        ('env.reset(TensorDict({"reset_workers": mask}, [4]))', ["manual"]),
        ('import operator\noperator.itemgetter("mask")(next(iter(Collector(env))))', ["manual"]),
        ('import operator\noperator.itemgetter("mask")(unknown)', []),
        ('import operator\nunknown(operator.itemgetter("done"))', ["unsafe"]),
        ('data.to_dict()["done"], dict(data)["done"], {k: v for k, v in data.items()}["done"]', ["manual"] * 3),
        ('data.to_dict()["next"]["done"], env.reset().to_dict()["done"], {k: 1 for k in unknown}["done"]', []),
        ("def f(done, **rest): ...\ndef g(a, **rest): ...\nf(**data), g(**data), f(**unknown)", ["manual"]),
        ('unknown(data, "done"), unknown("done", data), unknown(1, "done")', ["manual"]),
        ('log = {"reset_workers": 1}\nlog["reset_workers"]', []),
    ],
)
def test_keys_that_cannot_simply_be_nested(project, code, kinds):
    project.migrate(f"{HEAD}{code}\n", source="torchrl==0.0.3", select="torchrl-step-key")
    assert project.report.changes == ()
    assert [kind for _, _, kind in project.left] == kinds


@pytest.mark.parametrize("shape", ["def read():\n    return {}", "read = lambda: 2 * {}"])
def test_a_mask_that_a_function_returns(project, shape):
    code = "from torchrl.collectors import Collector\nbatch = next(iter(Collector(env)))\n" + shape + "\n"
    before, after = code.format('batch["mask"]'), code.format('batch["collector", "mask"].unsqueeze(-1)')
    project.rewrites(before, after, source="torchrl==0.0.3", select="torchrl-step-key")
