"""The specs by their ids, and the error for an id that is not among them."""

from __future__ import annotations

import difflib
from typing import Any

from gymnasium.envs.registration import get_env_id, parse_env_id

from rl_migrate.shims.gym import _errors, _release
from rl_migrate.shims.gym._specs import EnvSpec

_MOST_SUGGESTED = 5000


class EnvSpecTree(dict[str, EnvSpec]):
    """With the views by namespace and name that gym 0.22 and 0.23 had."""

    @property
    def tree(self) -> dict[str | None, dict[str, dict[int | None, EnvSpec]]]:
        found: dict[str | None, dict[str, dict[int | None, EnvSpec]]] = {}
        for spec in self.values():
            found.setdefault(spec.namespace, {}).setdefault(spec.name, {})[spec.version] = spec
        return found

    def namespaces(self) -> list[str]:
        return [each for each in self.tree if each]

    def names(self, namespace: str | None) -> list[str]:
        return list(self.tree.get(namespace, ()))

    def versions(self, namespace: str | None, name: str) -> list[EnvSpec]:
        return [each for each in self.values() if each.name == name and each.namespace == namespace]

    def __repr__(self) -> str:
        if not 22 <= _release.series() < 24:
            return super().__repr__()
        groups = []
        for namespace, names in self.tree.items():
            lines, indent = ([f"├──{namespace}\n"], "│   ") if namespace else ([], "")
            for left, (name, specs) in enumerate(names.items(), 1 - len(names)):
                numbers = ", ".join(f"v{each}" for each in specs if each is not None)
                lines.append(f"{indent}{'├' if left else '└'}──{get_env_id(namespace, name, None)}: [ {numbers} ]\n")
            groups.append("".join(lines))
        return "│\n".join(groups)

    def error_for(self, id: str, advice: str) -> Exception:
        """Of the class that gym raised. Programs also search the messages for a few of their phrases."""
        namespace, name, version = parse_env_id(id)
        specs, missing = self.versions(namespace, name), f"No registered env with id: {id}."
        numbers = sorted(each.version for each in specs if each.version is not None)
        if numbers:
            is_later = version is not None and version > numbers[-1] and _release.series() > 21
            listed = ", ".join(f"`v{each}`" for each in numbers)
            kind = _errors.VersionNotFound if is_later else _errors.DeprecatedEnv
            return kind(f"{missing} {name} has the versioned environments: [ {listed} ]")
        if specs:
            return _errors.DeprecatedEnv(f"{missing} {name} only provides the default version, {specs[0].id}")
        if namespace and namespace not in self.namespaces():
            return _errors.NamespaceNotFound(f"{missing} {advice or _nearest(namespace, self.namespaces())}".strip())
        return _errors.NameNotFound(f"{missing} {advice or _nearest(name, self.names(namespace))}".strip())


def _nearest(name: str, names: Any) -> str:
    close = difflib.get_close_matches(name, names, 1) if len(names) < _MOST_SUGGESTED else []
    return "".join(f"Did you mean: `{each}`?" for each in close)
