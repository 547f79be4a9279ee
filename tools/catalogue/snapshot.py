"""One release, with imports and inheritance followed across its modules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tools.catalogue.callables import Class, Function, Parameters
from tools.catalogue.modules import Alias, Binding, Import, Lazy, Module, Value

_GENERATED_CONSTRUCTORS = (".TensorClass", ".TypedTensorDict")
"""Their subclasses get a constructor at run time, which the source does not show."""


@dataclass(frozen=True)
class Definition:
    """Where an object is made. `path` may lie in the companion release or in a third library."""

    path: str
    binding: Binding

    @property
    def module(self) -> str:
        return self.path.rpartition(".")[0]


class Snapshot:
    def __init__(self, package: str, version: str, modules: dict[str, Module], companion: Snapshot | None) -> None:
        self.package = package
        self.version = version
        self.modules = modules
        self.companion = companion
        self._visible: dict[str, Module] = {**(companion.modules if companion else {}), **modules}
        self._namespaces: dict[str, dict[str, Binding]] = {}
        self._ancestries: dict[str, list[Definition]] = {}

    @cached_property
    def objects(self) -> dict[str, Definition]:
        """Every path that imports something other than a module."""
        found = {}
        for module in self.modules:
            for name in self._namespace(module):
                if not name.startswith("__") and (definition := self._resolve(module, name)):
                    found[f"{module}.{name}"] = definition
        return found

    def is_exported(self, path: str) -> bool:
        """Whether the module means to offer the name, rather than importing it for its own use."""
        module_name, _, name = path.rpartition(".")
        module = self.modules[module_name]
        binding = self._namespace(module_name)[name]
        if name in (module.listed or ()):
            return True
        return not isinstance(binding, Lazy) and (module.is_package or not isinstance(binding, Import))

    def bases(self, definition: Definition) -> list[Definition]:
        if not isinstance(definition.binding, Class):
            return []
        found = []
        for spelled in definition.binding.bases:
            base = self._resolve_dotted(definition.module, spelled)
            if base and isinstance(base.binding, Value):
                found += [self._resolve_dotted(base.module, each) for each in base.binding.references]
            elif base and base.path != definition.path:
                found.append(base)
        return [base for base in found if base and isinstance(base.binding, Class)]

    def methods(self, definition: Definition) -> set[str]:
        return {name for owner in self._classes(self._ancestry(definition)) for name in owner.methods}

    def parameters(self, definition: Definition, method: str | None) -> Parameters | None:
        if isinstance(definition.binding, Function):
            return None if method else definition.binding.parameters
        classes = list(self._classes(self._ancestry(definition)))
        if method:
            return _inherited(classes, method)
        if any(each.path.endswith(_GENERATED_CONSTRUCTORS) for each in self._ancestry(definition)):
            return None
        return _inherited(classes, "__init__") or _inherited(classes, "__new__")

    def _ancestry(self, definition: Definition) -> list[Definition]:
        """The method resolution order, as far as it lies in the two packages."""
        if definition.path not in self._ancestries:
            walk = [definition, *(each for base in self.bases(definition) for each in self._ancestry(base))]
            last_occurrences = {each.path: each for each in reversed(walk)}
            self._ancestries[definition.path] = list(reversed(last_occurrences.values()))
        return self._ancestries[definition.path]

    @staticmethod
    def _classes(definitions: list[Definition]) -> Iterator[Class]:
        return (each.binding for each in definitions if isinstance(each.binding, Class))

    def _namespace(self, module_name: str) -> dict[str, Binding]:
        if module_name not in self._namespaces:
            module = self._visible[module_name]
            namespace = self._namespaces[module_name] = dict(module.bindings)
            if module.is_compiled:  # its names are known only from what imports them
                bindings = (each for other in self._visible.values() for each in other.bindings.values())
                imports = (each for each in bindings if isinstance(each, Import) and each.module == module_name)
                namespace.update({each.name: Value() for each in imports if each.name})
            if module.stands_for in self._visible:
                for name in self._namespace(module.stands_for):
                    namespace.setdefault(name, Import(module.stands_for, name))
            for source in filter(self._visible.__contains__, module.star_imports):
                offered = self._visible[source].listed
                if offered is None:
                    offered = [name for name in self._namespace(source) if not name.startswith("_")]
                namespace.update({name: Import(source, name) for name in offered if name not in module.bindings})
        return self._namespaces[module_name]

    def _resolve(self, module: str, name: str, seen: frozenset[str] = frozenset()) -> Definition | None:
        path = f"{module}.{name}"
        if module not in self._visible or self._visible[module].is_compiled:
            return Definition(path, Value())
        binding = self._namespace(module).get(name)
        if binding is None or path in seen:
            return None
        match binding:
            case Import(module=source, name=imported):
                return self._resolve(source, imported, seen | {path}) if imported else None
            case Alias(target=target):
                aliased = self._resolve_dotted(module, target, seen | {path})
                return aliased if aliased and aliased.module in self._visible else Definition(path, Value())
            case Lazy():
                return self._lazy_targets.get(name) or Definition(path, binding)
        return Definition(path, binding)

    @cached_property
    def _lazy_targets(self) -> dict[str, Definition]:
        return {
            name: Definition(f"{module.name}.{name}", binding)
            for module in self.modules.values()
            for name, binding in module.bindings.items()
            if isinstance(binding, Class | Function)
        }

    def _resolve_dotted(self, module: str, spelled: str, seen: frozenset[str] = frozenset()) -> Definition | None:
        first, _, rest = spelled.partition(".")
        if not rest:
            return self._resolve(module, first, seen)
        binding = self._namespace(module).get(first)
        if not isinstance(binding, Import):
            return None
        owner, _, name = ".".join(filter(None, [binding.module, binding.name, rest])).rpartition(".")
        return self._resolve(owner, name, seen) if owner in self._visible else None


def _inherited(classes: list[Class], method: str) -> Parameters | None:
    for position, owner in enumerate(classes):
        if method in owner.methods:
            function = owner.methods[method]
            if function is None:
                return None
            base = _inherited(classes[position + 1 :], method) if function.forwarding else None
            return function.extended_by(base) if base else function.parameters
        if method == "__init__" and owner.fields is not None:
            fields: dict[str, bool] = {}
            for each in reversed(classes[position:]):
                fields.update(each.fields or {})
            return Parameters(tuple(fields), required=frozenset(name for name in fields if fields[name]))
    return None
