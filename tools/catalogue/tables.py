"""Writes the generated tables. `compat/catalogue/facts.py` reads them and describes their columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, pairwise

from tools.catalogue.callables import Class, Function, Parameters
from tools.catalogue.history import History

Timeline = dict[str, Parameters]


def tables(histories: list[History], successors: dict[str, str], *, with_methods: bool = True) -> dict[str, list[str]]:
    """The lines of each file, by file name. `successors` maps a path to the one that took over from it."""
    timelines = {key: timeline for history in histories for key, timeline in _timelines(history).items()}
    timelines = {key: timeline for key, timeline in timelines.items() if with_methods or not key[1]}
    changed = {key for key, timeline in timelines.items() if _breaks_callers(timeline.values())}
    changed_methods = {method for _, method in changed}
    things = {thing_at(histories, old): thing_at(histories, new) for old, new in successors.items()}
    renamed = {*things, *things.values()}
    for (thing, method), timeline in timelines.items():
        if thing in things and (later := timelines.get((things[thing], method))):
            handover = [next(reversed(timeline.values())), next(reversed(later.values()))]
            if _breaks_callers(handover):
                changed_methods.add(method)
    # A method that never changed matters only where the name of its class did.
    kept = {
        (thing, method): timeline
        for (thing, method), timeline in timelines.items()
        if not method or (thing, method) in changed or (thing in renamed and method in changed_methods)
    }
    files = {}
    for history in histories:
        files[f"{history.package}-modules.tsv"] = sorted(_module_lines(history))
        files[f"{history.package}-names.tsv"] = sorted(_name_lines(history))
        files[f"{history.package}-things.tsv"] = sorted(_thing_lines(history))
        files[f"{history.package}-signatures.tsv"] = sorted(_signature_lines(history, kept))
    return files


def spans(history: History, versions: Collection[str]) -> str:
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
    return (f"{_short(history, module)}\t{spans(history, versions[module])}" for module in versions)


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
        homes[name, thing][spans(history, versions[path])].append(_short(history, module) + "!" * is_exported)
    for (name, thing), modules in homes.items():
        spelled = _short(history, thing).removesuffix(name) if thing.endswith(f".{name}") else _short(history, thing)
        yield "\t".join([name, spelled, *(f"{when} {' '.join(modules[when])}" for when in sorted(modules))])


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
        yield "\t".join([_short(history, thing), kind, spans(history, definitions), *bases])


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


def thing_at(histories: list[History], path: str) -> str:
    for history in histories:
        for snapshot in reversed(history.snapshots):
            if path in snapshot.objects:
                return history.thing(snapshot, snapshot.objects[path]) or path
    return path


def _breaks_callers(forms: Iterable[Parameters]) -> bool:
    return any(
        new.positional[: len(old.positional)] != old.positional or not set(old.names) <= set(new.names)
        for old, new in pairwise(forms)
    )


def _signature_lines(history: History, timelines: dict[tuple[str, str], Timeline]) -> Iterator[str]:
    for (thing, method), timeline in timelines.items():
        if thing not in history.definitions:
            continue
        key = f"{_short(history, thing)}:{method}"
        for base in _bases(history, thing):
            inherited = timelines.get((base, method), {}) if base in history.definitions else {}
            if timeline == {each: inherited[each] for each in history.definitions[thing] if each in inherited}:
                yield f"{key}\t={_short(history, base)}"
                break
        else:
            eras = groupby(timeline, key=timeline.__getitem__)
            yield "\t".join([key, *(f"{spans(history, set(versions))} {era}".rstrip() for era, versions in eras)])


def default_lines(history: History, renamed: Collection[str]) -> Iterator[str]:
    """The defaults that changed or went. All count as gone where the class or function was renamed."""
    for (thing, method), timeline in _timelines(history).items():
        values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for version, parameters in timeline.items() if not method else ():
            for name, value in parameters.defaults.items():
                values[name][value].add(version)
        last = next(reversed(timeline.values()))
        for name, versions in values.items():
            if len(versions) > 1 or name not in last.defaults or thing in renamed:
                forms = (f"{spans(history, versions[value])} {value}" for value in versions)
                yield "\t".join([_short(history, thing), name, *forms])
