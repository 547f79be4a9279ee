"""`yaml.load`, which needs a loader since PyYAML 6."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.caching import per_project
from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.copies import LIBRARY_HELPERS
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import respell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.compat.catalogue.libraries import library_change

_ROW, _LOAD = library_change("yaml"), "yaml.load"
_TAG = re.compile(r"(?:!!|tag:yaml\.org,2002:)python/([\w/:.]+)")
_REFUSED = re.compile(r"(object|name|module)\b(?!/apply:collections\.OrderedDict$)")
# These add to the loader that `load` used, and not to the safe one.
_ADDITIONS = ("add_constructor", "add_multi_constructor", "add_implicit_resolver", "add_path_resolver", "YAMLObject")


def check(context: Context) -> Iterator[Proposal]:
    for call in library_calls(context, _LOAD):
        if has_stars(call) or argument(call, 1, "Loader"):
            continue
        node = call.func
        assert isinstance(node, ast.Name | ast.Attribute)
        new, remark = _loader(context.names)
        yield Proposal(node, "fix", _ROW.message + remark, respell(context, node, _LOAD, new), differs=True)


@per_project
def _loader(names: Names) -> tuple[str, str]:
    """The path of the function to call, and what the report should add."""
    project = names.project
    tags = {tag: file for file, text in project.configurations() for tag in _TAG.findall(text)}
    remark = next(
        (
            f" {label_of(file)} has !!python/{tag}: if that file is read here and you trust it, write yaml.unsafe_load."
            for tag, file in tags.items()
            if _REFUSED.match(tag)
        ),
        "",
    )
    users = list(project.modules_with("yaml"))
    # `dump` tags each tuple.
    dumps = any(names.path(each, node) == "yaml.dump" for each in users for node in each.mentions("dump"))
    has_tags = tags or any(b"!!python/" in each.document.code for each in users)
    needs_more = has_tags or dumps or project.has_any(*_ADDITIONS)
    return f"{LIBRARY_HELPERS}.load_yaml" if needs_more else "yaml.safe_load", remark


RULE = Rule(
    name="library-yaml",
    summary="Give `yaml.load` a safe loader.",
    description="""\
A call without a loader becomes `yaml.safe_load`. In a project whose files have Python's tags, that calls `yaml.dump`,
or that adds constructors or resolvers, it becomes the helper `load_yaml`. That is safe too, and also reads tuples,
ordered dicts and what the project has added. The report names a file with a tag that neither reads. A call that names
its loader stays.""",
    example=Example(
        before="""\
import yaml

config = yaml.load("gamma: 0.99")
""",
        after="""\
import yaml

config = yaml.safe_load("gamma: 0.99")
""",
    ),
    check=check,
    needs_any=("yaml",),
)
