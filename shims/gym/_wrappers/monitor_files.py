"""The files that `Monitor` keeps, in gym's format."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any

from rl_migrate.shims.gym import _errors, _logger
from rl_migrate.shims.gym._files import atomic_write, json_encode_np

FILE_PREFIX = "openaigym"
MANIFEST_PREFIX = f"{FILE_PREFIX}.manifest"
_COLUMNS = ("timestamps", "episode_lengths", "episode_rewards", "episode_types")


class StatsRecorder:
    def __init__(self, directory: str, file_prefix: str, autoreset: Any = False, env_id: str | None = None) -> None:
        self.directory, self.file_prefix, self.autoreset, self.env_id = directory, file_prefix, autoreset, env_id
        self.path = str(Path(directory, f"{file_prefix}.stats.json"))
        self.timestamps: list[float] = []
        self.episode_lengths: list[int] = []
        self.episode_rewards: list[Any] = []
        self.episode_types: list[str] = []
        self.initial_reset_timestamp: float | None = None
        self.steps: Any = None
        self.rewards: Any = None
        self.done: Any = None
        self._type, self.total_steps, self.closed = "t", 0, False

    @property
    def type(self) -> str:
        return self._type

    @type.setter
    def type(self, letter: str) -> None:
        if letter not in ("t", "e"):
            raise _errors.Error(f"An episode's type is t for training or e for evaluation, not {letter!r}")
        self._type = letter

    def before_reset(self) -> None:
        if self.steps and not self.done:
            raise _errors.Error(f"Tried to reset {self.env_id}, which is not done. A monitor needs whole episodes.")
        self.done, self.initial_reset_timestamp = False, self.initial_reset_timestamp or time.time()

    def after_reset(self, observation: Any) -> None:
        self.steps = self.rewards = 0
        self.episode_types.append(self._type)

    def before_step(self, action: Any) -> None:
        if self.done or self.steps is None:
            raise _errors.ResetNeeded(f"Under a monitor, {self.env_id} must be reset before each episode's first step.")

    def after_step(self, observation: Any, reward: Any, done: Any, info: Any) -> None:
        self.steps, self.total_steps = self.steps + 1, self.total_steps + 1
        self.rewards, self.done = self.rewards + reward, done
        if done:
            self.save_complete()
        if done and self.autoreset:
            self.before_reset()
            self.after_reset(observation)

    def save_complete(self) -> None:
        self.timestamps.append(time.time())
        self.episode_lengths.append(self.steps)
        self.episode_rewards.append(float(self.rewards))

    def flush(self) -> None:
        if not self.closed:
            write_json(self.path, {name: getattr(self, name) for name in ("initial_reset_timestamp", *_COLUMNS)})

    def close(self) -> None:
        self.flush()
        self.closed = True


def write_json(path: str, content: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        json.dump(content, file, default=json_encode_np)


def detect_training_manifests(training_dir: str, files: Any = None) -> list[str]:
    paths = Path(training_dir).iterdir() if files is None else (Path(training_dir, name) for name in files)
    return sorted(str(path) for path in paths if path.name.startswith(f"{MANIFEST_PREFIX}."))


def detect_monitor_files(training_dir: str) -> list[str]:
    return sorted(map(str, Path(training_dir).glob(f"{FILE_PREFIX}.*")))


def clear_monitor_files(training_dir: str) -> None:
    for path in detect_monitor_files(training_dir):
        Path(path).unlink()


def load_results(training_dir: str) -> dict[str, Any] | None:
    """The episodes of all monitors that wrote to the folder, in the order in which they ended."""
    folder = Path(training_dir)
    paths = detect_training_manifests(training_dir) if folder.is_dir() else []
    if not paths:
        _logger.error(f"No monitor has written to {training_dir}")
        return None
    manifests = [json.loads(Path(path).read_text()) for path in paths]
    runs = [json.loads((folder / each["stats"]).read_text()) for each in manifests]
    rows = sorted(
        (*row, source) for source, run in enumerate(runs) for row in zip(*map(run.get, _COLUMNS), strict=False)
    )
    starts = [run["initial_reset_timestamp"] for run in runs if run["timestamps"]]
    return {
        **{name: [row[at] for row in rows] for at, name in enumerate((*_COLUMNS, "data_sources"))},
        "manifests": paths,
        "env_info": manifests[0]["env_info"],
        "initial_reset_timestamps": starts,
        "initial_reset_timestamp": min(starts, default=0),
        "videos": [tuple(str(folder / name) for name in pair) for each in manifests for pair in each["videos"]],
    }
