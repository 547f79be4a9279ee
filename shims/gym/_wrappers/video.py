# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Videos as gym wrote them: through ffmpeg, or for an env that draws text, as an asciicast."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from rl_migrate.shims.gym import _errors, _logger
from rl_migrate.shims.gym._adapters import with_both_spellings
from rl_migrate.shims.gym._core import Wrapper
from rl_migrate.shims.gym._files import json_encode_np
from rl_migrate.shims.gym._release import series
from rl_migrate.shims.gym._steps import ended


def capped_cubic_video_schedule(episode_id: int) -> bool:
    """gymnasium's own is in a module that needs moviepy."""
    return episode_id % 1000 == 0 or episode_id in (root**3 for root in range(10))


class ImageEncoder:
    def __init__(
        self, output_path: str, frame_shape: Any, frames_per_sec: Any, output_frames_per_sec: Any = None
    ) -> None:
        if len(frame_shape) != 3 or frame_shape[2] not in (3, 4):
            raise _errors.InvalidFrame(f"A frame has the shape (height, width, 3 or 4), not {frame_shape}")
        self.output_path, self.frame_shape = output_path, tuple(frame_shape)
        height, width, channels = frame_shape
        source = f"-f rawvideo -s {width}x{height} -pix_fmt {'rgb24' if channels == 3 else 'rgba'} -r {frames_per_sec}"
        # H.264 needs an even width and height.
        target = f"-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -r {output_frames_per_sec or frames_per_sec}"
        arguments = f"-loglevel error -y {source} -i - {target}".split()
        self.proc: Any = subprocess.Popen([_ffmpeg(), *arguments, f"file:{output_path}"], stdin=subprocess.PIPE)

    def capture_frame(self, frame: Any) -> None:
        if frame.shape != self.frame_shape or frame.dtype != np.uint8:
            raise _errors.InvalidFrame(f"A frame must be uint8 {self.frame_shape}, not {frame.dtype} {frame.shape}")
        self.proc.stdin.write(frame.tobytes())

    def close(self) -> None:
        self.proc.stdin.close()
        if status := self.proc.wait():
            _logger.error(f"ffmpeg ended with status {status} while it wrote {self.output_path}")


class _TextEncoder:
    def __init__(self, output_path: str, frames_per_sec: float) -> None:
        self._path, self._delay = Path(output_path), 1 / frames_per_sec
        self._frames: list[str] = []

    def capture_frame(self, frame: Any) -> None:
        self._frames.append(frame if isinstance(frame, str) else frame.getvalue())

    def close(self) -> None:
        screens = [frame.splitlines() for frame in self._frames]
        cast = {
            "version": 1,
            "width": max((len(line) for lines in screens for line in lines), default=0) + 2,
            "height": max(map(len, screens)) + 1,
            "duration": self._delay * len(screens),
            "stdout": [(self._delay, "\x1b[2J\x1b[1;1H" + frame.replace("\n", "\r\n")) for frame in self._frames],
        }
        self._path.write_text(json.dumps(cast))


class VideoRecorder:
    def __init__(
        self, env: Any, path: Any = None, metadata: Any = None, enabled: bool = True, base_path: Any = None
    ) -> None:
        about = with_both_spellings(env.metadata)
        self._own_mode = getattr(env, "render_mode", None) if series() >= 25 else None
        modes = [str(self._own_mode)] if self._own_mode or series() >= 26 else about.get("render_modes", ())
        self.ansi_mode = not any("rgb_array" in str(each) for each in modes)
        self.env, self.enabled, self.broken = env, enabled and (not self.ansi_mode or "ansi" in modes), False
        self.encoder: Any = None
        self._closed, self.last_frame = not self.enabled, None
        if not self.enabled:
            return
        suffix = ".json" if self.ansi_mode else ".mp4"
        if path is not None and (base_path is not None or not str(path).endswith(suffix)):
            raise _errors.Error(f"Pass either a base_path, or a path that ends in {suffix}, not {path!r}")
        self.path = str(path or f"{base_path or Path(tempfile.mkdtemp(), 'video')}{suffix}")
        self.metadata_path = f"{self.path.removesuffix(suffix)}.meta.json"
        self.frames_per_sec = about.get("render_fps") or 30
        self.metadata = {
            **(metadata or {}),
            "content_type": "video/vnd.openai.ansivid" if self.ansi_mode else "video/mp4",
        }

    @property
    def functional(self) -> bool:
        return self.enabled and not self.broken

    @property
    def empty(self) -> bool:
        return self.encoder is None

    def capture_frame(self) -> None:
        if self._closed or self.broken:
            return
        frame = self.env.render() if self._own_mode else self.env.render(mode="ansi" if self.ansi_mode else "rgb_array")
        self.last_frame = frame = (frame or [None])[-1] if isinstance(frame, list) else frame
        if frame is None:
            self.broken = self.metadata["broken"] = True
            _logger.warn(f"The env rendered nothing, so the video {self.path} ends here.")
            return
        if self.encoder is None and self.ansi_mode:
            self.encoder = _TextEncoder(self.path, self.frames_per_sec)
        elif self.encoder is None:
            self.encoder = ImageEncoder(self.path, frame.shape, self.frames_per_sec)
        self.encoder.capture_frame(frame)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if self.encoder is None:
                self.metadata["empty"] = True
            else:
                self.encoder.close()
            self.write_metadata()

    def write_metadata(self) -> None:
        Path(self.metadata_path).write_text(json.dumps(self.metadata, default=json_encode_np))

    def __del__(self) -> None:
        if hasattr(self, "metadata"):  # The constructor has run to its end.
            with contextlib.suppress(OSError):  # The folder may be gone by now.
                self.close()


class RecordVideo(Wrapper):
    def __init__(
        self,
        env: Any,
        video_folder: str,
        episode_trigger: Any = None,
        step_trigger: Any = None,
        video_length: int = 0,
        name_prefix: str = "rl-video",
        new_step_api: bool = False,
    ) -> None:
        super().__init__(env, new_step_api)
        assert episode_trigger is None or step_trigger is None, "Must specify exactly one trigger"
        self.episode_trigger = episode_trigger or (None if step_trigger else capped_cubic_video_schedule)
        self.step_trigger, self.video_length, self.name_prefix = step_trigger, video_length, name_prefix
        self.video_folder = str(Path(video_folder).absolute())
        Path(video_folder).mkdir(parents=True, exist_ok=True)
        self.video_recorder: Any = None
        self.recording, self.step_id, self.episode_id, self.recorded_frames = False, 0, 0, 0

    def reset(self, **kwargs: Any) -> Any:
        result = super().reset(**kwargs)
        if not self.recording and self._video_enabled():
            self.start_video_recorder()
        return result

    def step(self, action: Any) -> Any:
        result = super().step(action)
        done = bool(ended(result)[0] if getattr(self.env, "is_vector_env", False) else ended(result))
        self.step_id, self.episode_id = self.step_id + 1, self.episode_id + done
        if self.recording:
            self._capture()
            if self.recorded_frames > self.video_length if self.video_length else done:
                self.close_video_recorder()
        elif self._video_enabled():
            self.start_video_recorder()
        return result

    def start_video_recorder(self) -> None:
        self.close_video_recorder()
        name = f"episode-{self.episode_id}" if self.episode_trigger else f"step-{self.step_id}"
        about = {"step_id": self.step_id, "episode_id": self.episode_id}
        base_path = Path(self.video_folder, f"{self.name_prefix}-{name}")
        self.video_recorder = VideoRecorder(self.env, metadata=about, base_path=base_path)
        self.recording, self.recorded_frames = True, 0
        self._capture()

    def close_video_recorder(self) -> None:
        if self.recording:
            self.recording = False
            self.video_recorder.close()

    def close(self) -> Any:
        self.close_video_recorder()
        return super().close()

    def _capture(self) -> None:
        self.video_recorder.capture_frame()
        self.recorded_frames += 1

    def _video_enabled(self) -> Any:
        return self.step_trigger(self.step_id) if self.step_trigger else self.episode_trigger(self.episode_id)


def _ffmpeg() -> str:
    if found := shutil.which("ffmpeg"):
        return found
    if importlib.util.find_spec("imageio_ffmpeg"):
        return str(importlib.import_module("imageio_ffmpeg").get_ffmpeg_exe())
    raise _errors.DependencyNotInstalled("Videos need ffmpeg: install it, or pip install imageio-ffmpeg")
