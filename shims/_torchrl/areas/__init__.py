"""The code that the shims need beside the catalogue's rows, with a module for each of the catalogue's areas."""

from rl_migrate.shims._torchrl.areas import buffers, envs, modules, objectives, saved, specs, tensordicts, transforms

# The outer of two patches comes later.
_AREAS = (tensordicts, specs, envs, transforms, modules, objectives, buffers, saved)
SPECIAL = tuple(each for area in _AREAS for each in area.SPECIAL)
PATCHES = tuple(each for area in _AREAS for each in area.PATCHES)
