"""Makes of each probe the program that a user of one release would have written."""

from __future__ import annotations

import ast
import builtins
import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from tools.sweep.stack import Stack

PROBES = Path(__file__).with_name("probes")
_IMPORTS = {"torch": "import torch", "nn": "from torch import nn", "np": "import numpy as np"}
_GYM_IMPORTS = {"gym": "import gym", "gymnasium": "import gymnasium as gym"}
_GIVEN = {"see", "refuses", "attributes", *vars(builtins)}
_LAST_LINE = "    attributes(subject)\n"
Definition = ast.FunctionDef | ast.ClassDef | ast.Assign


@dataclass(frozen=True)
class Program:
    probe: str
    """The name of the probe's file."""
    subject: str
    name: str
    text: str
    flags: tuple[str, ...]
    """The argument that each of its functions adds to the subject's call. The first adds none."""

    @property
    def title(self) -> str:
        return f"{self.subject}.{self.name}"

    def reading(self, attributes: list[str]) -> Program:
        """With a statement for each attribute that the old release had."""
        lines = "".join(f"    see({each!r}, subject{each})\n" for each in attributes)
        return replace(self, text=self.text.replace(_LAST_LINE, lines))


class _Folding(ast.NodeTransformer):
    """Keeps the branch that a test of `RELEASE` or `NUMPY` takes."""

    def __init__(self, stack: Stack) -> None:
        self._releases = {"RELEASE": stack.release, "NUMPY": Version(stack.releases.get("numpy", "0"))}

    def _holds(self, test: ast.expr) -> bool | None:
        if not any(isinstance(each, ast.Name) and each.id in self._releases for each in ast.walk(test)):
            return None
        versions = {each.value: Version(str(each.value)) for each in ast.walk(test) if isinstance(each, ast.Constant)}
        text = ast.unparse(test)
        for written in versions:
            text = text.replace(repr(written), f"versions[{written!r}]")
        return bool(eval(text, {**self._releases, "versions": versions}))

    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        holds = self._holds(node.test)
        return node if holds is None else (node.body if holds else node.orelse) or ast.Pass()

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        holds = self._holds(node.test)
        return node if holds is None else node.body if holds else node.orelse

    def visit_Call(self, node: ast.Call) -> ast.Call:
        """What is left of `**(dict(a=1) if RELEASE < "0.2" else {})` becomes plain keywords."""
        self.generic_visit(node)
        node.keywords = [each for keyword in node.keywords for each in _spread(keyword)]
        return node


def _spread(keyword: ast.keyword) -> list[ast.keyword]:
    match keyword:
        case ast.keyword(None, ast.Call(ast.Name("dict"), [], keywords)):
            return keywords
        case ast.keyword(None, ast.Dict(keys, values)) if all(isinstance(each, ast.Constant) for each in keys):
            return [ast.keyword(ast.literal_eval(key), value) for key, value in zip(keys, values, strict=True) if key]
    return [keyword]


def _definitions(stack: Stack) -> dict[str, dict[str, Definition]]:
    """By file and name."""
    found: dict[str, dict[str, Definition]] = {}
    for file in sorted((PROBES / stack.suite.name).glob("*.py")):
        body = _Folding(stack).visit(ast.parse(file.read_bytes(), file)).body
        found[file.stem] = {_name(each): each for each in body if isinstance(each, Definition)}
    return found


def _name(definition: Definition) -> str:
    return ast.unparse(definition.targets[0]) if isinstance(definition, ast.Assign) else definition.name


def _marker(definition: Definition) -> ast.Call | None:
    calls = (each for each in getattr(definition, "decorator_list", ()) if isinstance(each, ast.Call))
    return next((each for each in calls if ast.unparse(each.func) == "case"), None)


def _free_names(definition: ast.AST) -> list[str]:
    nodes = list(ast.walk(definition))
    bound = {each.id for each in nodes if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
    bound |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    bound |= {(each.asname or each.name).partition(".")[0] for each in nodes if isinstance(each, ast.alias)}
    bound |= {each.name for each in nodes if isinstance(each, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler)}  # type: ignore[misc]
    return sorted({each.id for each in nodes if isinstance(each, ast.Name)} - bound - _GIVEN)


def programs_for(stack: Stack, skipped: list[str]) -> Iterator[Program]:
    """Adds to `skipped` the cases that use a name which the release lacks."""
    files = _definitions(stack)
    shared = {name: each for file in files.values() for name, each in file.items() if not _marker(each)}
    has_attributes: set[str] = set()
    for probe, definitions in files.items():
        helpers = shared | {name: each for name, each in definitions.items() if not _marker(each)}
        for name, definition in definitions.items():
            if not isinstance(definition, ast.FunctionDef) or not (marker := _marker(definition)):
                continue
            options = {each.arg or "": each.value for each in marker.keywords}
            since, until = (options.get(each) for each in ("since", "until"))
            if (since and stack.release < Version(ast.literal_eval(since))) or (
                until and stack.release >= Version(ast.literal_eval(until))
            ):
                continue
            for subject in dict.fromkeys(each for given in marker.args for each in _subjects(stack, given)):
                cases = _cases(stack, definition, subject, options)
                first = cases[""]
                if subject not in has_attributes and "subject" in (
                    _name(x) for x in first.body if type(x) is ast.Assign
                ):
                    has_attributes.add(subject)
                    first.body.append(ast.parse(_LAST_LINE.strip()).body[0])
                try:
                    yield Program(probe, subject, name, _text(stack, list(cases.values()), helpers, subject), (*cases,))
                except LookupError as missing:
                    skipped.append(f"{subject}.{name} uses {missing}")


def _subjects(stack: Stack, given: ast.expr) -> list[str]:
    """A text, such as an env's id, stands for itself."""
    return [str(given.value)] if isinstance(given, ast.Constant) else stack.spellings(ast.unparse(given))


def _cases(
    stack: Stack, definition: ast.FunctionDef, subject: str, options: Mapping[str, ast.expr]
) -> dict[str, ast.FunctionDef]:
    """The function as it stands, and once more for each flag of the subject."""
    signatures = stack.names[subject]["signatures"] if subject in stack.names else {"": {"flags": [], "names": []}}
    left_out = ast.literal_eval(options["skip"]) if "skip" in options else []
    turned = [(name, ast.Constant(value)) for name, value in signatures[""]["flags"]]
    values = options.get("values")
    for key, listed in zip(values.keys, values.values, strict=True) if isinstance(values, ast.Dict) else ():
        if key and (name := ast.literal_eval(key)) in signatures[""]["names"]:
            turned += [(name, each) for each in getattr(listed, "elts", ())]
    cases = {"": _with_method_flags(copy.deepcopy(definition), signatures, left_out)}
    for name, value in turned if _subject_call(definition) and "*" not in left_out else ():
        case = _with_method_flags(copy.deepcopy(definition), {}, left_out)
        if name not in left_out and (call := _subject_call(case)):
            call.keywords = [*(each for each in call.keywords if each.arg != name), ast.keyword(name, value)]
            cases[f"{name}={ast.unparse(value)}"] = case
    for number, case in enumerate(cases.values()):
        case.name, case.decorator_list = f"case_{number}", []
    return cases


def _subject_call(definition: ast.AST) -> ast.Call | None:
    calls = [
        each for each in ast.walk(definition) if isinstance(each, ast.Call) and ast.unparse(each.func) == "Subject"
    ]
    return min(calls, key=lambda each: each.lineno, default=None)


def _flagged(statement: ast.AST) -> ast.Call | None:
    calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
    return next((each for each in calls if "**FLAGS" in map(ast.unparse, each.keywords)), None)


def _with_method_flags(case: ast.FunctionDef, signatures: Mapping[str, Any], left_out: list[str]) -> ast.FunctionDef:
    """An observation with `**FLAGS` in a method's call is repeated for each flag of that method."""
    body: list[ast.stmt] = []
    for statement in case.body:
        call = _flagged(statement)
        flags = signatures.get(getattr(call.func, "attr", "?"), {}).get("flags", ()) if call else ()
        for flag in (None, *(each for each in flags if each[0] not in left_out)):
            repeated: Any = copy.deepcopy(statement) if call else statement
            if own := call and _flagged(repeated):
                own.keywords = [each for each in own.keywords if ast.unparse(each) != "**FLAGS"]
                if flag:
                    own.keywords = [each for each in own.keywords if each.arg != flag[0]]
                    own.keywords.append(ast.keyword(flag[0], ast.Constant(flag[1])))
                    repeated.value.args[0].value += f"({flag[0]}={flag[1]})"
            body.append(repeated)
    case.body = body
    return case


def _text(stack: Stack, cases: list[ast.FunctionDef], helpers: Mapping[str, Definition], subject: str) -> str:
    imports: set[str] = set()
    written: dict[str, str] = {}

    def write(definition: Definition) -> None:
        spellings = {}
        written.setdefault(_name(definition), "")
        for name in _free_names(definition):
            if name in helpers:
                if name not in written:
                    write(copy.deepcopy(helpers[name]))
            elif name in _IMPORTS:
                imports.add(_IMPORTS[name])
            elif name == "gym":
                imports.add(_GYM_IMPORTS["gym" if "gym" in stack.releases else "gymnasium"])
            elif name == "Subject" and subject not in stack.names:
                spellings[name] = repr(subject)
            elif spelt := [subject] if name == "Subject" else stack.spellings(name):
                spellings[name] = spelt[0]
                imports.add("from {} import {}".format(*stack.names[spelt[0]]["path"].rsplit(".", 1)))
            else:
                raise LookupError(name)
        for node in ast.walk(definition):
            if isinstance(node, ast.Name):
                node.id = spellings.get(node.id, node.id)
        del written[_name(definition)]  # It goes after what it uses.
        written[_name(definition)] = ast.unparse(definition)

    for case in cases:
        write(case)
    return "\n\n\n".join(["\n".join(sorted(imports, reverse=True)), *written.values()]) + "\n"


def subclass_programs(old: Stack, new: Stack) -> Iterator[Program]:
    """For each class that has gained an abstract method: a subclass with the methods that it needed before."""
    for name, entry in old.names.items():
        if set(new.names.get(old.name_today(name), {}).get("abstract", ())) - set(entry["abstract"]):
            methods = "".join(f"\n    def {each}(self, *args, **kwargs):\n        pass\n" for each in entry["abstract"])
            text = (
                f"from {entry['path'].rpartition('.')[0]} import {name}\n\n\n"
                f'class Own({name}):\n    """A class of the user\'s."""\n{methods}\n\n'
                "def case_0():\n    see('built', object.__new__(Own))\n"
            )
            yield Program("classes", name, "subclass", text, ("",))
