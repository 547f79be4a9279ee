"""The wrappers that TorchRL replaced with modules. Their attributes and state-dict keys are the old ones."""

from __future__ import annotations

import sys
from typing import Any

import torch

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core import legacy
from rl_migrate.shims._torchrl.site import Site, caller, is_compiling, library_object

_Module: Any = library_object("tensordict.nn.TensorDictModuleBase")
_Wrapper: Any = library_object("tensordict.nn.TensorDictModuleWrapper")
_Composite: Any = library_object("torchrl.data.Composite")
_modules = library_object("torchrl.modules")
_SHARED = change("torchrl-exploration-module", "shared-action")


class NormalParamWrapper(torch.nn.Module):
    def __init__(self, operator: Any, scale_mapping: str = "biased_softplus_1.0", scale_lb: float = 1e-4) -> None:
        super().__init__()
        self.operator, self.scale_mapping, self.scale_lb = operator, scale_mapping, scale_lb

    def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        output = self.operator(*tensors)
        both, *others = (output,) if isinstance(output, torch.Tensor) else output
        loc, scale = both.chunk(2, -1)
        positive = library_object("tensordict.nn.utils.mappings")(self.scale_mapping)
        return (loc, positive(scale).clamp_min(self.scale_lb), *others)


class _Exploring(_Wrapper):  # type: ignore[misc]
    """Runs the policy, then today's module, whose buffers it holds in their old shape."""

    def __init__(self, policy: Any, module: Any, keywords: dict[str, Any]) -> None:
        super().__init__(policy)
        spec = keywords.pop("spec", None)
        spec = getattr(policy, "spec", None) if spec is None else spec
        action_key = keywords.get("action_key", "action")
        if spec is None or (isinstance(spec, _Composite) and spec.get(action_key, None) is None):
            # An empty composite bounds nothing. Safe Gaussian noise raised without a spec.
            is_free = module is _modules.AdditiveGaussianModule and not keywords["safe"]
            spec = _Composite({action_key: _Composite() if is_free else None})
        noise = module(spec.clone(), **keywords)
        object.__setattr__(self, "_noise", noise)  # Not a submodule, whose buffers would be in the state dict.
        for name, buffer in noise.named_buffers(recurse=False):
            self.register_buffer(name, buffer.detach().reshape(1).clone())
        self.action_key, self.annealing_num_steps = action_key, noise.annealing_num_steps
        self.in_keys = list(policy.in_keys)
        # The wrapper's own setter would change the policy's keys.
        _Module.out_keys.fset(self, list(dict.fromkeys([*policy.out_keys, *noise.out_keys])))

    @property
    def spec(self) -> Any:
        return self._noise.spec

    @property
    def safe(self) -> Any:
        return getattr(self._noise, "safe", False)

    @property
    def ou(self) -> Any:
        return self._noise.ou

    def forward(self, tensordict: Any) -> Any:
        return self._synchronised()(self.td_module(tensordict))

    def step(self, frames: int = 1) -> None:
        noise = self._synchronised()
        noise.step(frames)
        for name, buffer in noise.named_buffers(recurse=False):
            self._buffers[name].data.copy_(buffer.clone())

    def _synchronised(self) -> Any:
        noise = self._noise
        noise.annealing_num_steps, noise.training = self.annealing_num_steps, self.training
        noise._buffers.update({name: self._buffers[name].reshape(()) for name in noise._buffers})
        return noise


class EGreedyWrapper(_Exploring):
    def __init__(self, policy: Any, *arguments: Any, **keywords: Any) -> None:
        names = ("eps_init", "eps_end", "annealing_num_steps", "action_key", "spec")
        super().__init__(policy, _modules.EGreedyModule, _named(names, arguments, keywords))

    def forward(self, tensordict: Any) -> Any:
        found = None if is_compiling() or tensordict.numel() < 2 else legacy.nearest_legacy(sys._getframe(1))
        if found and found[1].had(_SHARED):
            Site(*found).differs(_SHARED.rule, _SHARED.message)
        return super().forward(tensordict)


class AdditiveGaussianWrapper(_Exploring):
    def __init__(self, policy: Any, *arguments: Any, **keywords: Any) -> None:
        names = ("sigma_init", "sigma_end", "annealing_num_steps")
        super().__init__(policy, _modules.AdditiveGaussianModule, {"safe": True, **_named(names, arguments, keywords)})

    @property
    def spec(self) -> Any:
        site = caller()
        for row in catalogue.cautions("torchrl.modules.AdditiveGaussianWrapper") if site else ():
            if site and row.member == "spec" and site.crosses(row.package, row.changed) == "yes":
                site.differs("torchrl-behaviour", row.message)
        return self._noise.spec


class OrnsteinUhlenbeckProcessWrapper(_Exploring):
    def __init__(self, policy: Any, *arguments: Any, **keywords: Any) -> None:
        names = "eps_init eps_end annealing_num_steps theta mu sigma dt x0 sigma_min n_steps_annealing key"
        keywords = _named(tuple(names.split()), arguments, keywords)
        if (key := keywords.pop("key", None)) is not None:
            keywords["action_key"] = key
        super().__init__(policy, _modules.OrnsteinUhlenbeckProcessModule, keywords)


def _named(names: tuple[str, ...], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    if len(arguments) > len(names):
        raise TypeError(f"expected at most {len(names)} positional arguments after the policy, got {len(arguments)}")
    return dict(**dict(zip(names, arguments, strict=False)), **keywords)
