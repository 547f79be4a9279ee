"""The interfaces of the old Atari emulators, on today's. They import ale-py only when they are used."""

import enum
import pathlib
import re
from importlib import util
from typing import Any

import numpy as np


def atari_games() -> Any:
    """The names of the games that ale-py has, such as `space_invaders`."""
    found = util.find_spec("ale_py")
    roms = pathlib.Path(found.origin).with_name("roms").glob("*.bin") if found and found.origin else ()
    return sorted(rom.stem for rom in roms)


def atari_game_path(game_name: str) -> str:
    """The file of a game."""
    from ale_py import roms

    find: Any = getattr(roms, "get_rom_path", lambda name: getattr(roms, name.title().replace("_", ""), None))
    path = find(game_name)
    if path is None:
        raise FileNotFoundError(f"ROM is missing for {game_name}")
    return str(path)


class AleInterface:
    """`ALEInterface` of ale-py up to 0.8, which took bytes as keys and whose actions were integers."""

    def __init__(self) -> None:
        import ale_py

        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        self._ale: Any = ale_py.ALEInterface()
        actions = {name: each.value for name, each in ale_py.Action.__members__.items()}
        self._action: Any = enum.IntEnum("Action", actions)  # type: ignore[misc]

    def __getattr__(self, name: str) -> Any:
        method = getattr(vars(self).get("_ale"), name)
        kind = {"setInt": int, "setFloat": float, "setBool": bool}.get(name)

        def call(*given: Any, **keywords: Any) -> Any:
            plain = [each.decode() if isinstance(each, bytes) else each for each in given]
            return method(plain[0], kind(plain[1])) if kind else method(*plain, **keywords)

        return call

    def act(self, action: Any) -> Any:
        return self._ale.act(int(getattr(action, "value", action)))

    def getLegalActionSet(self) -> Any:
        return [self._action(each.value) for each in self._ale.getLegalActionSet()]

    def getMinimalActionSet(self) -> Any:
        return [self._action(each.value) for each in self._ale.getMinimalActionSet()]


class AtariPyInterface(AleInterface):
    """`atari_py.ALEInterface`: its arrays, its saved states and its random numbers."""

    def __init__(self) -> None:
        super().__init__()
        self._saved: Any = []

    @staticmethod
    def setLoggerMode(mode: Any) -> None:
        import ale_py

        level = {"info": 0, "warning": 1, "error": 2}.get(mode, mode)
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode(level))

    def loadROM(self, rom_file: Any) -> None:
        # One generator filled the memory, set the timer at each reset and made actions stick. Today there are two.
        self._ale.setInt("system_random_seed", self._ale.getInt("random_seed"))
        self._ale.loadROM(rom_file.decode() if isinstance(rom_file, bytes) else rom_file)
        loaded = self._ale.cloneState()
        self.reset_game()
        self._ale.restoreState(loaded)

    def reset_game(self) -> None:
        self._join_generators(from_console=False)
        self._ale.reset_game()
        self._join_generators(from_console=True)

    def _join_generators(self, from_console: bool) -> None:
        """A saved state holds the console's generator and then the other, each as a length and a text of numbers."""
        state = self._ale.cloneSystemState()
        data = self.encodeState(state).tobytes()
        parts = re.split(rb"(?s)(..\0\0(?:\d+ ){623,624}\d+)", data)
        parts[1] = parts[3] = parts[1 if from_console else 3]
        joined = b"".join(parts)
        size = int.from_bytes(data[24:28], "little") + len(joined) - len(data)
        self._ale.restoreState(type(state)(joined[:24] + size.to_bytes(4, "little") + joined[28:]))

    def act(self, action: Any) -> Any:
        return self._ale.act(int(action.item() if hasattr(action, "item") else action))

    def getLegalActionSet(self) -> Any:
        return np.array(super().getLegalActionSet(), np.intc)

    def getMinimalActionSet(self) -> Any:
        return np.array(super().getMinimalActionSet(), np.intc)

    def getAvailableModes(self) -> Any:
        return np.array(self._ale.getAvailableModes(), np.intc)

    def getAvailableDifficulties(self) -> Any:
        return np.array(self._ale.getAvailableDifficulties(), np.intc)

    def getScreenDims(self) -> Any:
        return self._ale.getScreenDims()[::-1]

    def getScreen(self, screen_data: Any = None) -> Any:
        return self._fill(screen_data, self._ale.getScreen().ravel())

    def getScreenRGB2(self, screen_data: Any = None) -> Any:
        return self._fill(screen_data, self._ale.getScreenRGB())

    getScreenRGB = getScreenRGB2

    def getScreenGrayscale(self, screen_data: Any = None) -> Any:
        return self._fill(screen_data, self._ale.getScreenGrayscale()[..., None])

    def getRAM(self, ram: Any = None) -> Any:
        return self._fill(ram, self._ale.getRAM())

    def _fill(self, buffer: Any, data: Any) -> Any:
        if buffer is None:
            return data
        buffer[...] = data.reshape(buffer.shape)
        return buffer

    def saveState(self) -> None:
        self._saved.append(self._ale.cloneState())

    def loadState(self) -> None:
        self._ale.restoreState(self._saved.pop())

    def encodeState(self, state: Any) -> Any:
        data = state.__getstate__()  # ale-py 0.8 puts it in a tuple.
        return np.frombuffer(data[0] if isinstance(data, tuple) else data, np.uint8).copy()

    def decodeState(self, serialized: Any) -> Any:
        import ale_py

        return ale_py.ALEState(np.asarray(serialized, np.uint8).tobytes())

    def deleteState(self, state: Any) -> None:
        """Python frees it."""
