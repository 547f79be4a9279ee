"""`gym.utils.renderer`, with which the envs of gym 0.25 collected their frames."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Renderer:
    def __init__(
        self, mode: str | None, render: Callable[[Any], Any], no_returns_render: Any = None, single_render: Any = None
    ) -> None:
        self.mode, self.render = mode, render
        self._is_single = mode in single_render if single_render else str(mode).startswith("single_")
        self._collects = mode not in (None, *(no_returns_render or ["human"])) and not self._is_single
        self.render_list: list[Any] = []

    def render_step(self) -> None:
        if self.mode is not None and not self._is_single:
            frame = self.render(self.mode)
            self.render_list += [frame] if self._collects else []

    def get_renders(self) -> Any:
        frames, self.render_list = self.render_list, []
        return self.render(self.mode) if self._is_single else frames if self._collects else None

    def reset(self) -> None:
        self.render_list = []
