"""Ways for a value to get from `$a` to `$b`. Other `$` names are made unique for each use of a route.

A route is the code of the main module, or a tuple of that, the code of a module `$lib`, and that of further modules.
"""

PLAIN = {
    "alias": "$b = $a",
    "unpacking": "$x, $b = 0, $a",
    "condition": "import sys\n$b = $a if sys.argv else $a",
    "parameter": "def $f($x):\n    return $x\n$b = $f($a)",
    "keyword": "def $f(*, $x=None, $y):\n    return $y\n$b = $f($y=$a)",
    "closure": "def $f($x):\n    return lambda: $x\n$b = $f($a)()",
    "generator": "def $f():\n    yield $a\n$b = next($f())",
    "list": "$x = []\n$x.append($a)\n$b = $x[0]",
    "dict": "$x = {'key': $a}\n$b = $x['key']",
    "loop": "for $x in [$a]:\n    $b = $x",
    "comprehension": "$b = [$x for $x in ($a,)][0]",
    "attribute": "class $C:\n    def __init__(self, $x):\n        self.$y = $x\n$b = $C($a).$y",
    "property": "class $C:\n    @property\n    def $y(self):\n        return $a\n$b = $C().$y",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass $C:\n    $y: object\n$b = $C($a).$y",
    "namespace": "import types\n$b = types.SimpleNamespace($y=$a).$y",
    "partial": "import functools\ndef $f($x):\n    return $x\n$b = functools.partial($f, $a)()",
    "module": ("import $lib\n$b = $lib.$f($a)", "def $f($x):\n    return $x"),
}

OPAQUE = {
    "pickle": "import pickle\n$b = pickle.loads(pickle.dumps($a))",
    "queue": "import queue\n$x = queue.Queue()\n$x.put($a)\n$b = $x.get()",
    "pipe": "import multiprocessing\n$x, $y = multiprocessing.Pipe()\n$x.send($a)\n$b = $y.recv()",
    "globals": "$b = globals()['$a']",
    "eval": "$b = eval('$a')",
    "computed-attribute": ("import os, $lib\n$b = getattr($lib, os.environ['NAME'])($a)", "def $f($x):\n    return $x"),
    "unknown-function": "import elsewhere\n$b = elsewhere.passed($a)",
    "unknown-holder": "import elsewhere\n$b = elsewhere.Holder($a).$y",
}


def _lines(template, count):
    return "\n".join(template.format(each, each + 1) for each in range(count))


_OPERATOR = """\
class $C:
    def __init__(self, $x):
        self.$y = $x
    def __getitem__(self, key):
        return self.$y"""

# Each goes past a bound of the analysis. The value may then be unknown, but must not be taken for something else.
PAST_A_BOUND = {
    "receivers": (
        "class $C:\n    def update(self, $x):\n        self.$y = $x\nclass $D:\n    def __init__(self):\n"
        "        self.$z = $C()\n$x = $D()\n$x.$z.update($a)\n$b = $x.$z.$y",
        "def $f($x):\n" + _lines("    $x[{0}].update({{}})", 70),
    ),
    "depth": "def ${f}0($x):\n    return $x\n"
    + _lines("def ${{f}}{1}($x):\n    return ${{f}}{0}($x)", 40)
    + "\n$b = ${f}40($a)",
    "values": "$x = [" + ", ".join(map(str, range(210))) + ", $a]\nfor $y in $x:\n    $b = $y",
    "changes": "$x = []\n" + _lines("$x.append(None)", 35) + "\n$x.append($a)\n$b = $x[-1]",
    "position": "def $f(*$x):\n    return $x[14]\n$b = $f(*[" + "None, " * 14 + "$a])",
    "files": ("from $lib import $C\n$b = $C($a)[0]", _OPERATOR, *["from $lib import $C"] * 6),
    "wrappings": (
        "class $C:\n    def __call__(self, *$x):\n        return $x[0]\n" + _lines("$C()", 4) + "\n$b = $C()($a)"
    ),
    "path": "import elsewhere\nelsewhere.a.b.c.d.e.f.g.h.i.j.k = $a\n$b = elsewhere.a.b.c.d.e.f.g.h.i.j.k",
}
