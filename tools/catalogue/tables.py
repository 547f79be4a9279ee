"""Writes the generated tables. `compat/catalogue/facts.py` reads them and describes their columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

from tools.catalogue.callables import Class, Function, Parameters
from tools.catalogue.history import History

Timeline = dict[str, Parameters]


def tables(histories: list[History]) -> dict[str, list[str]]:
    """The lines of each file, by file name."""
    timelines = {history.package: _timelines(history) for history in histories}
    methods = _changed_methods({key: line for each in timelines.values() for key, line in each.items()})
    files = {}
    for history in histories:
        files[f"{history.package}-modules.tsv"] = sorted(_module_lines(history))
        files[f"{history.package}-names.tsv"] = sorted(_name_lines(history))
        files[f"{history.package}-things.tsv"] = sorted(_thing_lines(history))
        files[f"{history.package}-signatures.tsv"] = sorted(
            _signature_lines(history, timelines[history.package], methods)
        )
    return files


def _spans(history: History, versions: Collection[str]) -> str:
    order = [snapshot.version for snapshot in history.snapshots]
    edges = [now for before, now in pairwise(["", *order]) if (before in versions) != (now in versions)]
    return ",".join(f"{since}-{until}" for since, until in zip(edges[::2], [*edges[1::2], ""], strict=False))


def _short(history: History, path: str) -> str:
    return path.removeprefix(history.package) or "." if path.partition(".")[0] == history.package else path


def _module_lines(history: History) -> Iterator[str]:
    versions = defaultdict(set)
    for snapshot in history.snapshots:
        for module in snapshot.modules:
            versions[module].add(snapshot.version)
    return (f"{_short(history, module)}\t{_spans(history, versions[module])}" for module in versions)


def _name_lines(history: History) -> Iterator[str]:
    versions: dict[str, set[str]] = defaultdict(set)
    latest: dict[str, tuple[str, bool]] = {}
    for snapshot in history.snapshots:
        for path, definition in snapshot.objects.items():
            versions[path].add(snapshot.version)
            if thing := history.thing(snapshot, definition):
                latest[path] = thing, snapshot.is_exported(path)
    homes: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, (thing, is_exported) in sorted(latest.items()):
        module, _, name = path.rpartition(".")
        homes[name, thing][_spans(history, versions[path])].append(_short(history, module) + "!" * is_exported)
    for (name, thing), modules in homes.items():
        spelled = _short(history, thing).removesuffix(name) if thing.endswith(f".{name}") else _short(history, thing)
        yield "\t".join([name, spelled, *(f"{spans} {' '.join(modules[spans])}" for spans in sorted(modules))])


def _bases(history: History, thing: str) -> list[str]:
    definitions = history.definitions[thing]
    snapshot = next(each for each in reversed(history.snapshots) if each.version in definitions)
    bases = (history.thing(snapshot, base) for base in snapshot.bases(definitions[snapshot.version]))
    return [base for base in bases if base and base != thing]


def _thing_lines(history: History) -> Iterator[str]:
    for thing, definitions in history.definitions.items():
        kinds = [type(each.binding) for each in definitions.values() if isinstance(each.binding, Class | Function)]
        kind = "v" if not kinds else "c" if kinds[-1] is Class else "f"
        bases = (_short(history, base) for base in _bases(history, thing))
        yield "\t".join([_short(history, thing), kind, _spans(history, definitions), *bases])


def _timelines(history: History) -> dict[tuple[str, str], Timeline]:
    """By thing and method; the empty method is the thing itself."""
    snapshots = {snapshot.version: snapshot for snapshot in history.snapshots}
    timelines: dict[tuple[str, str], Timeline] = defaultdict(dict)
    for thing, definitions in history.definitions.items():
        if thing.rpartition(".")[2].startswith("_"):
            continue
        for version, definition in definitions.items():
            public = [name for name in snapshots[version].methods(definition) if not name.startswith("_")]
            for method in ["", *public]:
                if parameters := snapshots[version].parameters(definition, method or None):
                    timelines[thing, method][version] = parameters
    return dict(timelines)


def _breaks_callers(old: Parameters, new: Parameters) -> bool:
    return new.positional[: len(old.positional)] != old.positional or not set(old.names) <= set(new.names)


def _changed_methods(timelines: dict[tuple[str, str], Timeline]) -> set[str]:
    return {
        method
        for (_, method), timeline in timelines.items()
        if any(_breaks_callers(old, new) for old, new in pairwise(timeline.values()))
    }


def _signature_lines(history: History, timelines: dict[tuple[str, str], Timeline], methods: set[str]) -> Iterator[str]:
    for (thing, method), timeline in timelines.items():
        if method and method not in methods:
            continue
        key = f"{_short(history, thing)}:{method}"
        for base in _bases(history, thing):
            inherited = timelines.get((base, method), {})
            if timeline == {
                version: inherited[version] for version in history.definitions[thing] if version in inherited
            }:
                yield f"{key}\t={_short(history, base)}"
                break
        else:
            eras = groupby(timeline, key=timeline.__getitem__)
            yield "\t".join([key, *(f"{_spans(history, set(versions))} {era}".rstrip() for era, versions in eras)])
