"""What IPython's magics and shell lines do here. The limits of notebook_kernel.py hold for this code too."""

from __future__ import annotations

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

_INSTALLS = re.compile(
    r"\b(?:pip[\d.]*|conda|mamba|micromamba|uv|poetry|apt|apt-get|aptitude|yum|dnf|brew)\b.*"
    r"\b(?:install|uninstall|remove|update|upgrade|add|sync|create)\b|\bsetup\.py\s+(?:install|develop)\b|\bget-pip\b"
)
# These stay on this machine, and destroy nothing that a skipped download would have brought back.
_LOCAL_COMMAND = re.compile(
    r"(?:(?:cat|echo|head|ls|mkdir|pwd|tail|touch|wc)(?=\s|$)|python[\d.]*\s+(?:-u\s+)?\S+\.py\b)"
)
_NEEDS_SHELL = re.compile(r"[;&|<>`*?~]|\$\(")
_SHELL_MAGICS = ("cat", "cp", "ls", "mkdir", "mv", "pwd", "rm", "rmdir")
_SHELL_CELLS = ("bash", "sh", "shell", "sx", "system")
_INSTALLERS = ("conda", "mamba", "micromamba", "pip", "uv")
_CARRIED_OUT = ("cd", "env", "file", "python", "python3", "run", "set_env", "writefile")
# These only change what the user sees, or how modules are reloaded.
_NO_EFFECT = (
    "aimport autoreload autosave config history html javascript js latex load_ext lsmagic markdown matplotlib pdb "
    "pinfo precision reload_ext svg tensorboard time timeit who whos xmode"
)
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|\$(\w+)")


def refusal(magic: str, runs_shell: bool) -> str:
    """Why a magic is not run. Empty if it is, or if it could change no result."""
    name, rest = _parts(magic)
    if name in _INSTALLERS or (name in ("!", *_SHELL_CELLS) and _INSTALLS.search(rest)):
        return "since no package is ever installed"
    if name in ("!", *_SHELL_CELLS):
        return "" if runs_shell or (name == "!" and _is_local(rest)) else "without --shell"
    return "" if name in (*_CARRIED_OUT, *_NO_EFFECT.split()) else "since only IPython knows this magic"


def _parts(magic: str) -> tuple[str, str]:
    """Its name, which is `!` for a shell command, and the rest."""
    if magic.startswith("!"):
        return "!", magic.lstrip("!").strip()
    if magic.startswith("?") or (magic.endswith("?") and len(magic.split()) == 1):
        return "pinfo", ""
    name, rest = [*magic.lstrip("%").split(None, 1), "", ""][:2]
    if name in ("sx", "system") and not magic.startswith("%%"):
        return "!", rest
    return ("!", f"{name} {rest}".strip()) if name in _SHELL_MAGICS else (name, rest)


def _is_local(command: str) -> bool:
    return bool(_LOCAL_COMMAND.match(command)) and not _NEEDS_SHELL.search(command)


class Magics:
    """Also what `get_ipython()` gives, since an exported notebook spells its magics as calls of that."""

    def __init__(self, names: dict[str, Any], runs_shell: bool) -> None:
        self._names, self._runs_shell = names, runs_shell
        self._loop: Any = None

    def __repr__(self) -> str:
        return "<the notebook shell of rl-migrate>"

    def line(self, magic: str, is_assigned: bool = False) -> Any:
        name, rest = _parts(magic)
        if refusal(magic, self._runs_shell) or name not in ("!", *_CARRIED_OUT):
            return []
        rest = self._expanded(rest)
        if name == "!":
            return str(Path.cwd()) if magic.lstrip("%") == "pwd" else self._command(rest, is_assigned)
        if name == "cd":
            return _change_folder(rest)
        return self._run(shlex.split(rest)) if name == "run" else _environment(rest)

    def cell(self, magic: str, body: str) -> None:
        name, rest = _parts(magic)
        if refusal(magic, self._runs_shell):
            return
        if name in ("writefile", "file"):
            words = shlex.split(self._expanded(rest))
            paths = [word for word in words if word not in ("-a", "--append")]
            with Path(paths[0]).expanduser().open("w" if paths == words else "a", encoding="utf-8") as stream:
                stream.write(body)
        elif name in ("python", "python3"):
            subprocess.run([sys.executable, "-c", body], check=True)
        elif name in _SHELL_CELLS:
            lines = body.replace("\\\n", " ").splitlines()
            script = "\n".join(":" if _INSTALLS.search(line) else line for line in lines)
            subprocess.run(["sh" if name == "sh" else "bash", "-c", script], check=True, env=_shell_variables())

    def system(self, command: str) -> Any:
        return self.line(f"!{command}")

    def magic(self, magic: str) -> Any:
        return self.line(f"%{magic.lstrip('%')}")

    def run_line_magic(self, name: str, rest: str) -> Any:
        return exec(rest, self._names) if name == "time" else self.line(f"%{name} {rest}")

    def run_cell_magic(self, name: str, rest: str, body: str) -> None:
        return exec(body, self._names) if name in ("time", "capture") else self.cell(f"%%{name} {rest}", body)

    def getoutput(self, command: str) -> Any:
        return self.line(f"!{command}", True)

    def event_loop(self) -> Any:
        """One for all cells that use `await`."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop

    def _expanded(self, text: str) -> str:
        """With `{expression}` and `$name` filled in. IPython leaves the text as it is if one of them fails."""
        frame: Any = sys._getframe()
        while frame.f_back is not None and frame.f_globals is not self._names:
            frame = frame.f_back

        def value(match: re.Match[str]) -> str:
            expression = match[1] or match[2]
            return str(eval(expression, self._names, frame.f_locals)) if expression else match[0][0]

        try:
            return _FIELD.sub(value, text)
        except Exception:
            return text

    def _command(self, command: str, is_assigned: bool) -> list[str]:
        """The lines that it printed. As in IPython, its failure does not end the notebook."""
        if self._runs_shell and _INSTALLS.search(command):
            return []
        try:
            words = [] if self._runs_shell else [os.path.expandvars(word) for word in shlex.split(command)]
            if words and words[0].startswith("python"):
                words[0] = sys.executable
            done = subprocess.run(words or command, shell=not words, stdout=subprocess.PIPE, env=_shell_variables())
        except (OSError, ValueError) as error:
            print(f"{command}: {error}", file=sys.stderr)
            return []
        output = done.stdout.decode("utf-8", "replace")
        # Under `verify` a Python is recorded itself, and what `ls` prints proves nothing.
        if not is_assigned and "RL_MIGRATE_VERIFY_FOLDER" not in os.environ:
            print(output, end="")
        return output.splitlines()

    def _run(self, words: list[str]) -> None:
        """`%run`. The script's names become the notebook's."""
        flags = []
        while words[0].startswith("-") and words[0] != "-m":
            flags.append(words.pop(0))
        if words[0].endswith(".ipynb"):
            raise NotImplementedError(f"rl-migrate cannot %run another notebook: {words[0]}")
        before, search, given = sys.argv, list(sys.path), self._names if "-i" in flags else None
        try:
            if words[0] == "-m":
                sys.argv = words[1:]
                names = runpy.run_module(words[1], given, "__main__", alter_sys=True)
            else:
                script = Path(words[0] if Path(words[0]).exists() else f"{words[0]}.py").absolute()
                sys.argv = words
                sys.path.insert(0, str(script.parent))
                names = runpy.run_path(str(script), given, "__main__")
        except SystemExit as ending:
            if ending.code:
                raise
            names = {}
        finally:
            sys.argv, sys.path[:] = before, search
        self._names.update({name: value for name, value in names.items() if not name.startswith("__")})


def _shell_variables() -> dict[str, str]:
    """`python` is the one that runs the notebook."""
    return {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])}


def _change_folder(argument: str) -> None:
    folder = re.sub(r"^-q\s*", "", argument).strip("'\"").replace("\\ ", " ")
    try:
        os.chdir(Path(folder or "~").expanduser())
    except OSError as error:  # IPython goes on too.
        print(error, file=sys.stderr)


def _environment(argument: str) -> object:
    name, *value = re.split(r"\s*=\s*|\s+", argument, maxsplit=1)
    if value:
        os.environ[name] = value[0]
    return os.environ.get(name) if name else dict(os.environ)
