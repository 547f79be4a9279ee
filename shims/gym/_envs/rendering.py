"""`gym.envs.classic_control.rendering`, drawn with pygame in place of OpenGL. An array needs no display."""

from __future__ import annotations

import importlib
import os
from typing import Any

import numpy as np

from rl_migrate.shims.gym import _errors

RAD2DEG = 180 / np.pi


class Attr:
    pass


class Transform(Attr):
    def __init__(self, translation: Any = (0.0, 0.0), rotation: float = 0.0, scale: Any = (1, 1)) -> None:
        self.translation, self.rotation, self.scale = tuple(translation), rotation, tuple(scale)

    def set_translation(self, newx: float, newy: float) -> None:
        self.translation = (float(newx), float(newy))

    def set_rotation(self, new: float) -> None:
        self.rotation = float(new)

    def set_scale(self, newx: float, newy: float) -> None:
        self.scale = (float(newx), float(newy))

    def moved(self, points: Any) -> Any:
        cos, sin = np.cos(self.rotation), np.sin(self.rotation)
        return (points * self.scale) @ np.array([[cos, sin], [-sin, cos]]) + self.translation


class Color(Attr):
    def __init__(self, vec4: Any) -> None:
        self.vec4 = vec4


class LineStyle(Attr):
    def __init__(self, style: int) -> None:
        self.style = style


class LineWidth(Attr):
    def __init__(self, stroke: float) -> None:
        self.stroke = stroke


class Geom:
    def __init__(self) -> None:
        self._color = Color((0, 0, 0, 1.0))
        self.attrs: list[Attr] = [self._color]

    def add_attr(self, attr: Attr) -> None:
        self.attrs.append(attr)

    def set_color(self, r: float, g: float, b: float, alpha: float = 1) -> None:
        self._color.vec4 = (r, g, b, alpha)

    def draw(self, surface: Any, outer: list[Attr]) -> None:
        """The first attribute is the innermost: its transform applies first, and its colour and width win."""
        attrs = [*self.attrs, *outer]
        points = np.array(self.outline(), float).reshape(-1, 2)
        for each in attrs:
            points = each.moved(points) if isinstance(each, Transform) else points
        color = next(each.vec4 for each in attrs if isinstance(each, Color))
        width = next((each.stroke for each in attrs if isinstance(each, LineWidth)), 1)
        rgba = [round(255 * min(max(float(each), 0), 1)) for each in (*color, 1)[:4]]
        layer = surface if rgba[3] == 255 else _pygame().Surface(surface.get_size(), _pygame().SRCALPHA)
        self.paint(layer, points.tolist(), rgba, max(1, round(width)))
        if layer is not surface:
            surface.blit(layer, (0, 0))

    def outline(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} draws with OpenGL, which the gym shim does not use")

    def paint(self, surface: Any, points: Any, color: Any, width: int) -> None:
        _pygame().draw.lines(surface, color, getattr(self, "close", False), points, width)


class Point(Geom):
    def outline(self) -> Any:
        return [(0, 0), (0, 0)]


class FilledPolygon(Geom):
    def __init__(self, v: Any) -> None:
        super().__init__()
        self.v = v

    def outline(self) -> Any:
        return [tuple(each)[:2] for each in self.v]

    def paint(self, surface: Any, points: Any, color: Any, width: int) -> None:
        _pygame().draw.polygon(surface, color, points)


class PolyLine(Geom):
    def __init__(self, v: Any, close: bool) -> None:
        super().__init__()
        self.v, self.close, self.linewidth = v, close, LineWidth(1)
        self.add_attr(self.linewidth)

    def set_linewidth(self, x: float) -> None:
        self.linewidth.stroke = x

    def outline(self) -> Any:
        return [tuple(each)[:2] for each in self.v]


class Line(PolyLine):
    def __init__(self, start: Any = (0.0, 0.0), end: Any = (0.0, 0.0)) -> None:
        super().__init__([], False)
        self.start, self.end = start, end

    def outline(self) -> Any:
        return [self.start, self.end]


class Compound(Geom):
    def __init__(self, gs: Any) -> None:
        super().__init__()
        self.gs = gs
        for part in gs:
            part.attrs = [each for each in part.attrs if not isinstance(each, Color)]

    def draw(self, surface: Any, outer: list[Attr]) -> None:
        for part in self.gs:
            part.draw(surface, [*self.attrs, *outer])


class Image(Geom):
    def __init__(self, fname: str, width: float, height: float) -> None:
        super().__init__()
        self.fname, self.width, self.height, self.flip = fname, width, height, False

    def outline(self) -> Any:
        return [(0, 0), (self.width, 0), (0, self.height)]

    def paint(self, surface: Any, points: Any, color: Any, width: int) -> None:
        pygame, centre = _pygame(), points[0]
        across, up = np.subtract(points[1:], centre)
        image = pygame.transform.scale(pygame.image.load(self.fname), (int(np.hypot(*across)), int(np.hypot(*up))))
        image = pygame.transform.flip(image, False, across[0] * up[1] > across[1] * up[0])
        image = pygame.transform.rotate(image, -np.arctan2(across[1], across[0]) * RAD2DEG)
        surface.blit(image, image.get_rect(center=centre))


def make_polygon(v: Any, filled: bool = True) -> Geom:
    return FilledPolygon(v) if filled else PolyLine(v, True)


def make_polyline(v: Any) -> Geom:
    return PolyLine(v, False)


def make_circle(radius: float = 10, res: int = 30, filled: bool = True) -> Geom:
    angles = np.linspace(0, 2 * np.pi, res, endpoint=False)
    return make_polygon([(radius * np.cos(each), radius * np.sin(each)) for each in angles], filled)


def make_capsule(length: float, width: float) -> Geom:
    near, far = make_circle(width / 2), make_circle(width / 2)
    far.add_attr(Transform((length, 0)))
    corners = [(0, -width / 2), (0, width / 2), (length, width / 2), (length, -width / 2)]
    return Compound([make_polygon(corners), near, far])


class SimpleImageViewer:
    def __init__(self, display: Any = None, maxwidth: int = 500) -> None:
        self.window: Any = None
        self.isopen, self.maxwidth = False, maxwidth

    def imshow(self, arr: Any) -> None:
        pygame, (height, width) = _pygame(), np.shape(arr)[:2]
        if self.window is None:
            scale = min(1, self.maxwidth / width)
            self.width, self.height, self.isopen = int(width * scale), int(height * scale), True
            self.window = pygame.display.set_mode((self.width, self.height))
        image = pygame.surfarray.make_surface(np.swapaxes(arr, 0, 1))
        self.window.blit(pygame.transform.scale(image, (self.width, self.height)), (0, 0))
        self.isopen = self.isopen and not pygame.event.get(pygame.QUIT)
        pygame.display.flip()

    def close(self) -> None:
        if self.window is not None:
            _pygame().display.quit()
        self.window, self.isopen = None, False


class Viewer:
    def __init__(self, width: int, height: int, display: Any = None) -> None:
        self.width, self.height, self.isopen = int(width), int(height), True
        self.geoms: list[Geom] = []
        self.onetime_geoms: list[Geom] = []
        self.transform, self._screen = Transform(), SimpleImageViewer(maxwidth=self.width)

    def set_bounds(self, left: float, right: float, bottom: float, top: float) -> None:
        scale = self.width / (right - left), self.height / (top - bottom)
        self.transform = Transform((-left * scale[0], -bottom * scale[1]), scale=scale)

    def add_geom(self, geom: Geom) -> None:
        self.geoms.append(geom)

    def add_onetime(self, geom: Geom) -> None:
        self.onetime_geoms.append(geom)

    def render(self, return_rgb_array: bool = False) -> Any:
        frame, self.onetime_geoms = self.get_array(), []
        if return_rgb_array:
            return frame
        self._screen.imshow(frame)
        self.isopen = self._screen.isopen
        return self.isopen

    def get_array(self) -> Any:
        surface = _pygame().Surface((self.width, self.height))
        surface.fill((255, 255, 255))
        for geom in [*self.geoms, *self.onetime_geoms]:
            geom.draw(surface, [self.transform])
        return np.ascontiguousarray(_pygame().surfarray.array3d(surface).swapaxes(0, 1)[::-1])

    def draw_circle(self, radius: float = 10, res: int = 30, filled: bool = True, **attrs: Any) -> Any:
        return self._once(make_circle(radius, res, filled), **attrs)

    def draw_polygon(self, v: Any, filled: bool = True, **attrs: Any) -> Any:
        return self._once(make_polygon(v, filled), **attrs)

    def draw_polyline(self, v: Any, **attrs: Any) -> Any:
        return self._once(make_polyline(v), **attrs)

    def draw_line(self, start: Any, end: Any, **attrs: Any) -> Any:
        return self._once(Line(start, end), **attrs)

    def close(self) -> None:
        self._screen.close()
        self.isopen = False

    def _once(self, geom: Any, color: Any = None, linewidth: float | None = None, **unused: Any) -> Any:
        if color is not None:
            geom.set_color(*color)
        if linewidth is not None:
            geom.set_linewidth(linewidth)
        self.add_onetime(geom)
        return geom


def _pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # gym printed nothing here.
    try:
        return importlib.import_module("pygame")
    except ModuleNotFoundError as error:
        raise _errors.DependencyNotInstalled("The gym shim draws with pygame: pip install pygame") from error
