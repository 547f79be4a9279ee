# mypy: disable-error-code="override, assignment, misc, type-arg"
"""`gym.wrappers.Monitor`. Packages override its private methods, so they keep gym's names."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from rl_migrate.shims.gym import _errors, _release
from rl_migrate.shims.gym._core import Wrapper
from rl_migrate.shims.gym._files import Closer
from rl_migrate.shims.gym._wrappers import monitor_files
from rl_migrate.shims.gym._wrappers.video import VideoRecorder, capped_cubic_video_schedule

monitor_closer = Closer()


def disable_videos(episode_id: int) -> bool:
    return False


class Monitor(Wrapper):
    enabled = False
    stats_recorder: Any = None
    video_recorder: Any = None

    def __init__(self, env: Any, directory: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(env)
        self.videos: list[tuple[str, str]] = []
        self.episode_id, self.env_semantics_autoreset = 0, self.metadata.get("semantics.autoreset")
        self._start(directory, *args, **kwargs)

    def _start(
        self,
        directory: Any,
        video_callable: Any = None,
        force: bool = False,
        resume: bool = False,
        write_upon_reset: bool = False,
        uid: Any = None,
        mode: str | None = None,
    ) -> None:
        if video_callable and not callable(video_callable):
            raise _errors.Error(f"video_callable is a function, None or False, not {video_callable!r}")
        self.video_callable = (
            capped_cubic_video_schedule if video_callable is None else video_callable or disable_videos
        )
        self.directory, self.write_upon_reset = str(Path(directory).absolute()), write_upon_reset
        Path(directory).mkdir(parents=True, exist_ok=True)
        if force:
            monitor_files.clear_monitor_files(directory)
        elif not resume and monitor_files.detect_training_manifests(directory):
            raise _errors.Error(f"{directory} holds another monitor's files. Pass force=True or resume=True.")
        self._monitor_id = monitor_closer.register(self)
        self.file_prefix, self.file_infix = monitor_files.FILE_PREFIX, f"{self._monitor_id}.{uid or os.getpid()}"
        self.stats_recorder = monitor_files.StatsRecorder(
            self.directory,
            Path(self._path("episode_batch")).name,
            self.env_semantics_autoreset,
            self._env_info().get("env_id", "(unknown)"),
        )
        self.enabled = True
        if mode is not None:
            self._set_mode(mode)

    def reset(self, **kwargs: Any) -> Any:
        self._before_reset()
        self._after_reset(observation := self.env.reset(**kwargs))
        return observation

    def step(self, action: Any) -> Any:
        self._before_step(action)
        observation, reward, _, info = result = self.env.step(action)
        return observation, reward, self._after_step(*result), info

    def close(self) -> None:
        super().close()
        if self.enabled:
            self.enabled = False
            self._close_video_recorder()
            self._flush(force=True)
            self.stats_recorder.close()
            monitor_closer.unregister(self._monitor_id)

    def __del__(self) -> None:
        if self.enabled:
            self.close()

    def set_monitor_mode(self, mode: str) -> None:
        self._set_mode(mode)

    def get_total_steps(self) -> Any:
        return self.stats_recorder.total_steps

    def get_episode_rewards(self) -> Any:
        return self.stats_recorder.episode_rewards

    def get_episode_lengths(self) -> Any:
        return self.stats_recorder.episode_lengths

    def reset_video_recorder(self) -> None:
        self._close_video_recorder()
        self.video_recorder = VideoRecorder(
            self.env,
            metadata={"episode_id": self.episode_id},
            enabled=self._video_enabled(),
            base_path=f"{self._path('video')}.video{self.episode_id:06}",
        )
        self.video_recorder.capture_frame()

    def _before_reset(self) -> None:
        if self.enabled:
            self.stats_recorder.before_reset()

    def _after_reset(self, observation: Any) -> None:
        if self.enabled:
            self.stats_recorder.after_reset(observation)
            self._next_episode()

    def _before_step(self, action: Any) -> None:
        if self.enabled:
            self.stats_recorder.before_step(action)

    def _after_step(self, observation: Any, reward: Any, done: Any, info: Any) -> Any:
        if self.enabled:
            if done and self.env_semantics_autoreset:
                self._next_episode()
            self.stats_recorder.after_step(observation, reward, done, info)
            self.video_recorder.capture_frame()
        return done

    def _next_episode(self) -> None:
        self.reset_video_recorder()
        self.episode_id += 1
        self._flush()

    def _close_video_recorder(self) -> None:
        if (recorder := self.video_recorder) is not None:
            recorder.close()
            self.videos += [(recorder.path, recorder.metadata_path)] if recorder.functional else []

    def _video_enabled(self) -> Any:
        return self.video_callable(self.episode_id)

    def _set_mode(self, mode: str) -> None:
        if mode not in ("training", "evaluation"):
            raise _errors.Error(f"A monitor's mode is 'training' or 'evaluation', not {mode!r}")
        self.stats_recorder.type = mode[0]

    def _flush(self, force: bool = False) -> None:
        if force or self.write_upon_reset:
            self.stats_recorder.flush()
            videos = [[Path(each).name for each in pair] for pair in self.videos]
            manifest = {"stats": Path(self.stats_recorder.path).name, "videos": videos, "env_info": self._env_info()}
            monitor_files.write_json(f"{self._path('manifest')}.manifest.json", manifest)

    def _env_info(self) -> dict[str, str]:
        return {"gym_version": _release.current().version, **({"env_id": self.spec.id} if self.spec else {})}

    def _path(self, kind: str) -> str:
        return str(Path(self.directory, f"{self.file_prefix}.{kind}.{self.file_infix}"))
