"""What `compile_with_warmup` returns. Apart from it, as defining a module needs torch."""

from __future__ import annotations

from typing import Any

import torch


class Warming:
    def __init__(self, model: Any, calls_left: int, options: dict[str, Any]) -> None:
        self.model, self.calls_left, self.options = model, calls_left, options
        self.compiled: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.calls_left > 0:
            self.calls_left -= 1
            return self.model(*args, **kwargs)
        if self.compiled is None:
            self.compiled = torch.compile(self.model, **self.options)
        return self.compiled(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "compiled": None}  # A copy compiles its own model.


class WarmingModule(torch.nn.Module):
    """Holds the model's own tables of parameters, buffers and children, so that their names do not change."""

    def __init__(self, warming: Warming) -> None:
        super().__init__()
        tables = ("_parameters", "_buffers", "_non_persistent_buffers_set", "_modules")
        vars(self).update({name: vars(warming.model)[name] for name in tables}, _warming=warming)
        del self.training

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._warming(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_warming" not in vars(self):
            raise AttributeError(name)
        return getattr(self._warming.model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_warming" in vars(self) and name not in vars(self):
            setattr(self._warming.model, name, value)
        else:
            super().__setattr__(name, value)

    def train(self, mode: bool = True) -> Any:
        self._warming.model.train(mode)
        return self

    def _apply(self, *args: Any, **kwargs: Any) -> Any:
        self._warming.model._apply(*args, **kwargs)
        return self

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._warming.model.state_dict(*args, **kwargs)

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._warming.model.load_state_dict(*args, **kwargs)

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        self._warming.model._load_from_state_dict(*args, **kwargs)
