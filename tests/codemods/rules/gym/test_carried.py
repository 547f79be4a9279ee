"""Envs that reach their calls by a roundabout way, and those that the analysis loses."""

import pytest

from rl_migrate.codemods import migrate

HEAD = """\
import argparse, collections, contextlib, functools, itertools, random, types, typing
import numpy
class Agent:
    def reset(self): return 0
"""
# `use(it)` stands for the code that needs the rewrite. Each way is tried with an env, and with an agent.
WAYS = {
    "namespace": "use(types.SimpleNamespace(a=Agent(), b=THING).b)",
    "namespace of a dict": "given = {'a': Agent(), 'b': THING}\nuse(argparse.Namespace(**given).b)",
    "parsed flags": "args = argparse.ArgumentParser().parse_args()\nargs.b = THING\nargs.a = env\nuse(args.b)",
    "named tuple": "Row = collections.namedtuple('Row', 'a, b')\nuse(Row(env, THING).b)",
    "named tuple, unpacked": "Row = collections.namedtuple('Row', ['a', 'b'])\n_, x = Row(env, b=THING)\nuse(x)",
    "typed tuple": "class Row(typing.NamedTuple):\n a: object\n b: object\n_, x = Row(env, THING)\nuse(x)",
    "star": "def f(a, b): use(b)\ndef g(*args): f(*args)\ng(env, THING)",
    "star after a position": "def f(a, b, c): use(c)\ngiven = (env, THING)\nf(1, *given)",
    "two stars": "def f(a, b): use(b)\ndef g(**kw): f(**kw)\ngiven = dict(b=THING)\ng(a=env, **given)",
    "two stars, stored": "def f(a, b): use(b)\ngiven = {'a': env}\ngiven['b'] = THING\nf(**given)",
    "popped keyword": "def f(**kw): use(kw.pop('b'))\nf(a=env, b=THING)",
    "set from keywords": "class C:\n def __init__(s, **kw):\n  for k, v in kw.items(): setattr(s, k, v)\n"
    "use(C(a=env, b=THING).b)",
    "updated from locals": "class C:\n def __init__(s, a, b): s.__dict__.update(locals())\nuse(C(env, THING).b)",
    "setter": "class C:\n @property\n def p(s): ...\n @p.setter\n def p(s, x): use(x)\nc = C()\nc.p = THING",
    "called instance": "class C:\n def __call__(s): return THING\nuse(C()())",
    "given to an instance": "class C:\n def __call__(s, x): use(x)\nc = C()\nc(THING)",
    "indexed instance": "class C:\n def __getitem__(s, n): return THING\nuse(C()[0])",
    "iterated instance": "class C:\n def __iter__(s): yield THING\nfor x in C(): use(x)",
    "iterator": "class C:\n def __iter__(s): return s\n def __next__(s): return THING\nuse(next(C()))",
    "template method": "class A:\n def f(s, x): raise NotImplementedError\n def g(s): s.f(THING)\n"
    "class B(A):\n def f(s, x): use(x)",
    "context manager": "@contextlib.contextmanager\ndef f(): yield THING\nwith f() as x: use(x)",
    "yield from": "def f(): yield from [THING]\nuse(next(f()))",
    "table of functions": "def f(x): use(x)\nTABLE = {'f': f}\nTABLE[name](THING)",
    "table of classes": "class C:\n def __init__(s, x): use(x)\nTABLE = {'c': C}\nTABLE[name](THING)",
    "registry": "TABLE = {}\ndef known_as(name):\n def add(f):\n  TABLE[name] = f\n  return f\n return add\n"
    "@known_as('a')\ndef build(): return THING\nuse(TABLE[name]())",
    "callback": "def f(x): use(x)\ndef run(then): then(THING)\nrun(f)",
    "registry of classes": "TABLE = {}\ndef known(cls):\n TABLE[cls.__name__] = cls\n return cls\n"
    "@known\nclass C:\n def __init__(s, x): use(x)\nTABLE[name](THING)",
    "lambda": "f = lambda x: use(x)\nf(THING)",
    "partial": "def f(a, x): use(x)\ng = functools.partial(f, env)\ng(THING)",
    "pool": "def f(x): use(x)\npool.imap(f, [THING], 4)",
    "sort key": "sorted([THING], key=lambda x: use(x))",
    "reduce": "use(functools.reduce(lambda x, wrap: wrap(x), wrappers, THING))",
    "best": "use(max([THING], key=id))",
    "drawn": "use(numpy.random.choice(random.sample([THING], 1)))",
    "ordered dict": "use(collections.OrderedDict([('a', env), ('b', THING)])['b'])",
    "default dict": "d = collections.defaultdict(list)\nd[1].append(THING)\nuse(d[1][0])",
    "zipped dict": "use(dict(zip(names, [THING]))[name])",
    "product": "for _, x in itertools.product([env], [THING]): use(x)",
    "chain": "for x in itertools.chain([], filter(None, [THING])): use(x)",
    "grown": "xs = [THING]\nxs += []\nys = []\nys += [xs[0]]\nfor x in ys + xs: use(x)",
    "rest": "_, *rest, _ = env, THING, env\nuse(rest[0])",
    "after the rest": "*_, x = env, env, THING\nuse(x)",
}


def program(way, thing):
    start, _, rest = way.replace("THING", thing).partition("use(")
    end = next(n for n in range(len(rest)) if rest[: n + 1].count(")") > rest[:n].count("("))
    used = rest[:end]
    return f"{HEAD}{start}({used}.reset(), {used}.mass){rest[end + 1 :]}\n", used


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_an_env_is_followed(gym, project, way):
    code, used = program(way, 'gym.make("Acrobot-v1")')
    after = gym(code)
    # The helpers serve where the analysis sees an unknown value beside the env.
    assert f"({used}.reset()[0], " in after or f"(old_reset({used}), wrapper_attr({used}, " in after
    assert f"{used}.mass" not in after
    assert project.left == []


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_what_travels_beside_an_env_is_left(gym, project, way):
    code, _ = program(way, "Agent()")
    assert gym(code) == code
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "def f(a, b): b.write\nf(**{k: v for k, v in dict(a=env, b=unknown).items()})",
        "class C:\n def __getitem__(s, k): return {'a': env, 'b': unknown}[k]\nC()['b'].write",
        "dict(zip('ab', (env, unknown)))['b'].write",
        "class A:\n def __init__(s, **kw): s.f(**kw)\n def f(s): raise NotImplementedError\n"
        "class B(A):\n def f(s, x): ...\nclass C(A):\n def f(s, x): x.write\nB(x=env), C(x=unknown)",
        "class W:\n def __init__(s, f): s.f = f\n def __call__(s, *a): return s.f(*a)\n"
        "W(lambda: env), W(a), W(b), W(c)().write",
        "def f(*args): f(1, *args), args[0].write\nf(unknown)",
    ],
)
def test_an_env_is_not_smeared_over_its_neighbours(gym, project, code):
    assert (gym(code), project.left) == (code, [])


LOST = {
    "x = it.reset()": "x = old_reset(it)",
    "it.seed(1)": "seed_env(it, 1)",
    "done = it.step(0)[2]": "done = old_step(it.step(0))[2]",
    "a, b, c, d = zip(*[x.step(0) for x in it])": "old_step(x.step(0))",
    "x = it.step(1)": "x = old_step(it.step(1))",
    "x, y = it.reset()": "x, y = old_reset(it)",
    "it.render()": "render_as(it)",
    "it.render('rgb_array')": "render_as(it, 'rgb_array')",
    "import pickle\n    x = pickle.load(it).reset()": "x = old_reset(pickle.load(it))",
}


@pytest.mark.parametrize(("use", "mended"), LOST.items())
def test_a_lone_use_of_an_unknown_object_gets_the_tolerant_edit(gym, project, use, mended):
    assert mended in gym(f"def f(it):\n    {use}\n")
    assert project.left == []


@pytest.mark.parametrize(
    ("use", "mended"),
    [
        ("go = it.step\n    a, b, c, d = go(0)", "go = (lambda action, step=it.step: old_step(step(action)))"),
        ("work(it.reset, it.step)", "env=it, **kwargs: old_reset(env, "),
        ("done = it.step(0)[2]\n    a, b, c, d, e = safe.step(0)", "done = old_step(it.step(0))[2]"),
    ],
)
def test_one_without_such_an_edit_is_reported_and_stays_on_offer(gym, project, use, mended):
    code = f"def f(it):\n    {use}\n"
    assert gym(code) == code
    assert {kind for _, _, kind in project.left} == {"unsafe"}
    assert mended in project.migrate({}, source="gym==0.23", unsafe_fixes=True).read()


@pytest.mark.parametrize(
    "use",
    [
        "it.reset()",
        "x = it.reset(1)",
        "it.seed(1), it.sample()",
        "it.zero_grad()\n    x = it.step(1)",
        "work(it.step)",
        "it.render('page.html')",
        "import random\n    random.Random().seed(1)",
    ],
)
def test_other_uses_of_an_unknown_object_are_not(gym, project, use):
    code = f"def f(it):\n    {use}\n"
    assert (gym(code), project.left) == (code, [])


@pytest.mark.parametrize("head", ["", "import gymnasium\n"])
def test_a_lone_use_says_nothing_without_old_gym(project, head):
    project.leaves(f"{head}def f(it):\n    it.seed(1)\n    return it.reset()\n")


def test_a_test_for_seed_on_an_unknown_env_stays_true(gym):
    migrated = gym('def f(it):\n    if hasattr(it, "seed"):\n        it.seed(1)\n')
    assert 'if (hasattr(it, "seed") or hasattr(it, "get_wrapper_attr")):\n        seed_env(it, 1)' in migrated


def test_an_unknown_env_may_be_one_of_the_projects_vector_envs(gym):
    code = 'many = gym.vector.make("CartPole-v1", 2)\ndef f(it):\n    o, r, d, _ = it.step(0)\n'
    assert 'old_vector_step(it.step(0), "list")' in gym(code)


def test_an_attribute_of_an_unknown_object_is_mended_only_if_that_is_used_as_an_env(gym, project):
    migrated = gym("def f(it, other):\n    o, r, d, i = it.step(0)\n    return it.mass, other.mass\n")
    assert 'return wrapper_attr(it, "mass"), other.mass' in migrated
    assert [(each.line, each.column, each.rule) for each in project.report.unchecked] == [(5, 21, "gym-attribute")]


def test_a_module_that_has_moved_to_gymnasium_gets_no_default_fix_on_an_unknown_object(project):
    moved = "import gymnasium\ndef f(it):\n    return it.reset()\n"
    project.write({"old.py": "import gym\n", "main.py": moved})
    report = migrate(".", write=False, source="gym==0.23")
    assert [each.kind for each in report.findings if each.path == "main.py"] == ["unsafe"]
