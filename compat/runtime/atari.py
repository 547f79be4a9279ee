"""The Atari envs of atari-py and of the early releases of ale-py, with gymnasium's methods."""

from typing import Any

import gymnasium
import numpy as np

from rl_migrate.compat.runtime.atari_emulators import AleInterface, AtariPyInterface, atari_game_path
from rl_migrate.compat.runtime.streams import hash_seed, old_np_random


def register_atari(env_class: Any) -> None:
    """Registers Atari's ids as the release of this class had them. Without ale-py it does nothing."""
    try:
        import ale_py  # noqa: F401
    except ImportError:
        return
    entry_point = AtariEntryPoint("gym.envs.atari:AtariEnv")
    entry_point.env_class, entry_point.metadata = env_class, env_class.metadata
    for game in sorted({spec.kwargs["game"] for spec in gymnasium.registry.values() if spec.namespace == "ALE"}):
        had_v4 = f"{game.title().replace('_', '')}-v4" in gymnasium.registry
        for env_id, kwargs, steps in env_class.ids(game, had_v4):
            known = gymnasium.registry.get(env_id)
            if known is None or str(known.entry_point).startswith(("ale_py.", "shimmy.")):
                spec = gymnasium.envs.registration.EnvSpec(env_id, entry_point, max_episode_steps=steps, kwargs=kwargs)
                gymnasium.registry[env_id] = spec


class AtariEntryPoint(str):
    """Makes the env, and reads as gym's path, by which programs tell an Atari game."""

    env_class: Any
    metadata: Any

    def __call__(self, **kwargs: Any) -> Any:
        return self.env_class(**kwargs)


class AleEnv(gymnasium.Env, gymnasium.utils.EzPickle):
    """An Atari game of ale-py 0.8."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 30}  # noqa: RUF012
    _interface: Any = AleInterface
    _has_step_limits = False
    _v5: Any = {"repeat_action_probability": 0.25, "full_action_space": False, "frameskip": 4}  # noqa: RUF012

    def __init__(
        self,
        game: str = "pong",
        mode: Any = None,
        difficulty: Any = None,
        obs_type: str = "rgb",
        frameskip: Any = 4,
        repeat_action_probability: float = 0.25,
        full_action_space: bool = False,
        max_num_frames_per_episode: Any = None,
        render_mode: Any = None,
    ) -> None:
        settings = (game, mode, difficulty, obs_type, frameskip, repeat_action_probability, full_action_space)
        limit = {"max_num_frames_per_episode": max_num_frames_per_episode}
        gymnasium.utils.EzPickle.__init__(self, *settings, **limit, render_mode=render_mode)
        if obs_type not in ("image", "rgb", "grayscale", "ram"):
            raise gymnasium.error.Error(f"Invalid observation type: {obs_type}")
        self._game, self._game_mode, self._game_difficulty = game.title().replace("_", ""), mode, difficulty
        self._obs_type, self._frameskip = "rgb" if obs_type == "image" else obs_type, frameskip
        self.game_path, self.viewer = atari_game_path(game), None
        self.render_mode = self._render_mode = render_mode
        self.ale = self._interface()
        self.ale.setFloat("repeat_action_probability", repeat_action_probability)
        self.ale.setInt("max_num_frames_per_episode", max_num_frames_per_episode or 0)
        for setting in ("display_screen", "sound"):
            self.ale.setBool(setting, render_mode == "human")
        self.seed()
        self._action_set = self.ale.getLegalActionSet() if full_action_space else self.ale.getMinimalActionSet()
        self.action_space = gymnasium.spaces.Discrete(len(self._action_set))
        self.observation_space = gymnasium.spaces.Box(0, 255, AleEnv._get_obs(self).shape, np.uint8)

    @classmethod
    def ids(cls, game: str, had_v4: bool) -> Any:
        """Each id of a game, with its arguments and its step limit."""
        skip = 3 if game == "space_invaders" else 4
        skips = {"": ((2, 5), 100_000), "Deterministic": (skip, 100_000), "NoFrameskip": (1, skip * 100_000)}
        forms = [("ALE/{}-v5", cls._v5, 108_000 // cls._v5["frameskip"])] if cls._v5 else []
        for word, (frameskip, steps) in skips.items() if had_v4 else ():
            for version, sticky in ((0, 0.25), (4, 0.0)):
                kwargs = {"repeat_action_probability": sticky, "full_action_space": False, "frameskip": frameskip}
                forms.append((f"{{}}{word}-v{version}", kwargs, steps if word or version else 10_000))
        limit = {} if cls._has_step_limits else {"max_num_frames_per_episode": 108_000}
        for form, kwargs, steps in forms:
            for word, obs_type in (("", "rgb"), ("-ram", "ram")):
                env_id = form.format(game.title().replace("_", "") + word)
                yield env_id, {"game": game, "obs_type": obs_type, **kwargs, **limit}, None if limit else steps

    def seed(self, seed: Any = None) -> Any:
        """Seeds the frame skip and the emulator, which starts anew."""
        seeds = self._seeds(seed)
        self.ale.setInt("random_seed", np.uint32(seeds[1]).astype(np.int32))
        self.ale.loadROM(self.game_path)
        if self._game_mode is not None:
            self.ale.setMode(self._game_mode)
        if self._game_difficulty is not None:
            self.ale.setDifficulty(self._game_difficulty)
        return seeds

    def _seeds(self, seed: Any) -> Any:
        first, second = np.random.SeedSequence(seed).generate_state(2)
        self.np_random = np.random.default_rng(first)
        return first, second

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        seeds = {} if seed is None else {"seeds": self.seed(seed)}
        self.ale.reset_game()
        return self._get_obs(), {**self._get_info(), **seeds}

    def step(self, action: Any) -> Any:
        chosen, skip = self._action_set[action], self._frameskip
        frames = skip if isinstance(skip, int) else self.np_random.integers(*skip)
        reward = float(sum(self.ale.act(chosen) for _ in range(frames)))
        ends = self.ale.game_over(with_truncation=False), self.ale.game_truncated()
        return (self._get_obs(), reward, *ends, self._get_info())

    def _get_obs(self) -> Any:
        if self._obs_type == "ram":
            return self.ale.getRAM()
        return self.ale.getScreenGrayscale() if self._obs_type == "grayscale" else self.ale.getScreenRGB()

    def _get_info(self) -> Any:
        frames = {"episode_frame_number": self.ale.getEpisodeFrameNumber(), "frame_number": self.ale.getFrameNumber()}
        return {"lives": self.ale.lives(), **frames}

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return self.ale.getScreenRGB()
        if self.render_mode != "human":
            raise gymnasium.error.Error(f"Invalid render mode: {self.render_mode}")
        if self._render_mode == "human":  # The emulator has a window of its own.
            return None
        import pygame

        frame = pygame.surfarray.make_surface(self.ale.getScreenRGB().swapaxes(0, 1))
        self.viewer = self.viewer or pygame.display.set_mode(frame.get_size())  # type: ignore[assignment]
        pygame.display.get_surface().blit(frame, (0, 0))  # type: ignore[union-attr]
        pygame.event.pump()
        pygame.display.flip()
        return True

    def close(self) -> None:
        if self.viewer is not None:
            import pygame

            self.viewer = pygame.display.quit()

    def get_action_meanings(self) -> Any:
        return [self.ale._action(each).name for each in self._action_set]

    def get_keys_to_action(self) -> Any:
        keys = {"FIRE": " ", "LEFT": "a", "RIGHT": "d", "DOWN": "s", "UP": "w"}
        pressed = ([ord(key) for word, key in keys.items() if word in name] for name in self.get_action_meanings())
        return {tuple(each or [None]): action for action, each in enumerate(pressed)}

    def clone_state(self, include_rng: bool = False) -> Any:
        return self.ale.cloneState(include_rng=include_rng)

    def clone_full_state(self) -> Any:
        return self.clone_state(include_rng=True)

    def restore_state(self, state: Any) -> None:
        self.ale.restoreState(state)

    def restore_full_state(self, state: Any) -> None:
        self.restore_state(state)


class AleEnv075(AleEnv):
    """An Atari game of ale-py 0.7.5, which had step limits and reported the end of a game one step late."""

    _has_step_limits = True

    def step(self, action: Any) -> Any:
        was_over = self.ale.game_over()
        observation, reward, _, _, info = super().step(action)
        return observation, reward, was_over, False, info

    def _get_info(self) -> Any:
        return {**super()._get_info(), **({"rgb": self.ale.getScreenRGB()} if self._render_mode == "rgb_array" else {})}


class AleEnv074(AleEnv075):
    """An Atari game of ale-py 0.7.4, which took its generator from gym and hashed the emulator's seed."""

    _new_generator: Any = staticmethod(gymnasium.utils.seeding.np_random)

    def _seeds(self, seed: Any) -> Any:
        self.np_random, seed = self._new_generator(seed)
        return seed, hash_seed(seed + 1) % 2**31


class AleEnv074OnOldGym(AleEnv074):
    """The same on gym before 0.22."""

    _new_generator = staticmethod(old_np_random)


class AleEnv070(AleEnv074OnOldGym):
    """An Atari game of ale-py 0.7.0 to 0.7.3, whose v5 ids had all 18 actions and skipped five frames."""

    _v5 = {"repeat_action_probability": 0.25, "full_action_space": True, "frameskip": 5}  # noqa: RUF012

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        places = {"frameskip": 4, "full_action_space": 6}
        defaults = {name: self._v5[name] for name, at in places.items() if len(args) <= at}
        super().__init__(*args, **{**defaults, **kwargs})

    def _get_info(self) -> Any:
        return {key: value for key, value in super()._get_info().items() if "frame_number" not in key}


class AtariPyEnv(AleEnv):
    """An Atari game of gym before 0.20, on atari-py."""

    _interface, _has_step_limits, _v5, _new_generator = AtariPyInterface, True, None, staticmethod(old_np_random)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        has_mode = len(args) < 2 or not isinstance(args[1], str)  # Before gym 0.13, `obs_type` came second.
        names = ["game", *["mode", "difficulty"] * has_mode, "obs_type", "frameskip", "repeat_action_probability"]
        given: Any = {"game": "pong", "obs_type": "ram", "frameskip": (2, 5), "repeat_action_probability": 0.0}
        given.update(zip([*names, "full_action_space"], args), **kwargs)
        self.game, self.game_mode, self.game_difficulty = given["game"], given.get("mode"), given.get("difficulty")
        super().__init__(**given)
        self._obs_type, self._n_actions = given["obs_type"], len(self._action_set)

    @classmethod
    def ids(cls, game: str, had_v4: bool) -> Any:
        unsaid = {"repeat_action_probability": 0.0, "full_action_space": False, "frameskip": (2, 5)}
        for env_id, kwargs, steps in super().ids(game, had_v4):
            said = {name: value for name, value in kwargs.items() if (name, value) not in unsaid.items()}
            yield env_id, {**said, "obs_type": said["obs_type"].replace("rgb", "image")}, steps

    @property
    def frameskip(self) -> Any:
        return self._frameskip

    @frameskip.setter
    def frameskip(self, frames: Any) -> None:
        self._frameskip = frames

    def _seeds(self, seed: Any) -> Any:
        self._game_mode, self._game_difficulty = self.game_mode, self.game_difficulty
        self.np_random, seed = self._new_generator(seed)
        return [seed, hash_seed(seed + 1) % 2**31]

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = super().step(action)
        return observation, reward, terminated or truncated, False, info

    def _get_obs(self) -> Any:
        return self._get_ram() if self._obs_type == "ram" else self._get_image()

    def _get_ram(self) -> Any:
        return self.ale.getRAM()

    def _get_image(self) -> Any:
        return self.ale.getScreenRGB2()

    def _get_info(self) -> Any:
        return {"ale.lives": self.ale.lives()}

    def get_keys_to_action(self) -> Any:
        return {keys if keys[0] else (): action for keys, action in super().get_keys_to_action().items()}

    def clone_state(self, include_rng: bool = False) -> Any:
        return self.ale.encodeState(super().clone_state(include_rng))

    def restore_state(self, state: Any) -> None:
        try:
            super().restore_state(self.ale.decodeState(state))
        except SystemError as error:
            raise ValueError("ale-py cannot read this state. One that atari-py saved has another format.") from error
