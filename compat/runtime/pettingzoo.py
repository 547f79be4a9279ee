"""What PettingZoo's envs took and gave before they followed gymnasium."""

import importlib
import sys
from typing import Any

import numpy as np


def with_dones(result: Any) -> Any:
    """The five values of a parallel env's `step` as the old four. Any other result passes through."""
    if not isinstance(result, tuple) or len(result) != 5 or not isinstance(result[2], dict):
        return result
    observations, rewards, terminations, truncations, infos = result
    dones = {agent: ended or truncations.get(agent, False) for agent, ended in terminations.items()}
    return observations, rewards, dones, infos


def with_done(result: Any) -> Any:
    """The five values of PettingZoo's `last` as the old four. Any other result passes through."""
    if not isinstance(result, tuple) or len(result) != 5 or not isinstance(result[4], dict):
        return result
    observation, reward, terminated, truncated, info = result
    return observation, reward, terminated or truncated, info


def with_truncations(result: Any) -> Any:
    """The old four values of PettingZoo's `last` or parallel `step` as five. Every end counts as a termination."""
    if not isinstance(result, (tuple, list)) or len(result) != 4:
        return result
    observations, rewards, dones, infos = result
    return observations, rewards, dones, dict.fromkeys(dones, False) if isinstance(dones, dict) else False, infos


def without_infos(result: Any, return_info: bool = False) -> Any:
    """The observations of a parallel env's `reset`. Any other result passes through."""
    is_pair = isinstance(result, tuple) and len(result) == 2 and all(isinstance(each, dict) for each in result)
    return result[0] if is_pair and not return_info else result


def with_infos(result: Any) -> Any:
    """The observations of a parallel env's `reset`, and an empty info for each agent."""
    if isinstance(result, tuple):
        return result
    return result, {agent: {} for agent in result} if isinstance(result, dict) else {}


def plain_int(value: Any) -> Any:
    """A numpy integer as the `int` that gym's Discrete gave. Any other value passes through."""
    return int(value) if isinstance(value, np.integer) else value


def dones_of(env: Any) -> Any:
    """PettingZoo's `env.dones`."""
    if not hasattr(env, "terminations"):
        return env.dones
    if not any(env.truncations.values()):
        return env.terminations
    return {agent: ended or env.truncations[agent] for agent, ended in env.terminations.items()}


def no_truncations() -> Any:
    """The `truncations` of a PettingZoo env whose every end is a termination. They follow its agents."""
    return property(lambda env: dict.fromkeys([*env.terminations, *env.agents], False), lambda env, value: None)


class FollowsInnerEnv:
    """What a PettingZoo wrapper assigns to itself lasts until the next step or reset of the env inside."""

    def reset(self: Any, *args: Any, **kwargs: Any) -> Any:
        self._follow_inner_env()
        return super().reset(*args, **kwargs)  # type: ignore[misc]

    def step(self: Any, action: Any) -> Any:
        result = super().step(action)  # type: ignore[misc]
        self._follow_inner_env()
        return result

    def _follow_inner_env(self) -> None:
        results = ("infos", "rewards", "_cumulative_rewards", "terminations", "truncations")
        for name in ("agent_selection", "agents", *results):
            vars(self).pop(name, None)


def agent_layers(env: Any) -> Any:
    """A PettingZoo env, or `super()` in one, and the envs inside it."""
    layers, owner = [env], getattr(env, "__self__", env)
    while getattr(owner, "unwrapped", owner) is not owner:
        owner = vars(owner).get("aec_env", vars(owner).get("env"))
        if owner is not None:
            layers.append(owner)
    return layers


def is_pettingzoos(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith(("pettingzoo.", "mpe2.", "magent2.", "supersuit."))


def seed_agents(env: Any, seed: Any = None, np_random: Any = None) -> Any:
    """PettingZoo's `env.seed(seed)`: it starts a new random stream for the resets that follow."""
    layers = agent_layers(env)
    for layer in layers:
        if callable(getattr(layer, "seed", None)):
            return layer.seed(seed)
    core = getattr(layers[-1], "__self__", layers[-1])
    for holder in (core, getattr(core, "env", core)):
        if is_pettingzoos(getattr(holder, "_seed", None)):
            holder._seed(seed)
            if np_random and hasattr(holder, "np_random"):
                holder.np_random = np_random(seed)[0]
            return None
    return core.reset(seed=seed) if is_pettingzoos(type(core)) else None


def render_agents(env: Any, *args: Any, **kwargs: Any) -> Any:
    """PettingZoo's `env.render(mode)`, on an env that was made without a `render_mode`."""
    mode, layers = args[0] if args else kwargs.get("mode", "human"), agent_layers(env)
    for layer in layers:
        if not is_pettingzoos(layer.render):
            return layer.render(*args, **kwargs)
        if mode == "ansi" and type(layer).__name__ == "CaptureStdoutWrapper":
            return layer.render()
    core = getattr(layers[-1], "__self__", layers[-1])
    # Only an env that was made for it has a window, so this shows its picture in one.
    is_shown = mode == "human" and core.render_mode != mode and "rgb_array" in core.metadata["render_modes"]
    holders = [each for each in (core, getattr(core, "env", core)) if hasattr(each, "render_mode")]
    before = core.render_mode
    if "pygame" in sys.modules:  # An env starts it only for a mode that it was made with.
        sys.modules["pygame"].font.init()
    try:
        for holder in holders:
            holder.render_mode = "rgb_array" if is_shown else mode
        picture = layers[-1].render()
    finally:
        for holder in holders:
            holder.render_mode = before
    if not is_shown:
        return picture
    pygame, columns = importlib.import_module("pygame"), np.swapaxes(picture, 0, 1)
    pygame.display.init()
    window = pygame.display.get_surface()
    if window is None or window.get_size() != columns.shape[:2]:
        window = pygame.display.set_mode(columns.shape[:2])
    window.blit(pygame.surfarray.make_surface(columns), (0, 0))
    pygame.event.pump()
    pygame.display.flip()
    return None


def old_particles(env: Any) -> Any:
    """An env of mpe2, or a function that makes one, with the motion and rewards of PettingZoo before 1.23."""
    if callable(env):
        return lambda *args, **kwargs: old_particles(env(*args, **kwargs))
    core = env.unwrapped
    world, scenario = core.world, core.scenario
    integrate, set_action, reward = world.integrate_state, core._set_action, scenario.reward

    def move_at_new_speed(forces: Any) -> None:
        starts = [(each.state, each.state.p_pos.copy()) for each in world.entities if each.movable]
        integrate(forces)
        for state, start in starts:
            state.p_pos = start + state.p_vel * world.dt

    def push_the_other_way(action: Any, agent: Any, *rest: Any) -> None:
        set_action(action, agent, *rest)
        agent.action.u = 0.0 - agent.action.u

    def close_only_the_window() -> None:
        pygame = importlib.import_module("pygame")
        pygame.display.quit()
        core.screen, core.renderOn = pygame.Surface([core.width, core.height]), False

    world.integrate_state, core.close = move_at_new_speed, close_only_the_window  # It drew again after `close`.
    if core.continuous_actions:
        core._set_action = push_the_other_way
    if core.metadata["name"].startswith("simple_spread"):  # Each agent collided with itself.
        scenario.reward = lambda agent, world: reward(agent, world) - agent.collide
    keep_in_copies(core, old_particles)
    return env


def old_connect_four(env: Any) -> Any:
    """Connect Four, or a function that makes it, in which the player who ends the game gets the result first."""
    if callable(env):
        return lambda *args, **kwargs: old_connect_four(env(*args, **kwargs))
    core = env.unwrapped
    step = core.step

    def keep_last_turn(action: Any) -> None:
        player = core.agent_selection
        step(action)
        if core.terminations.get(player):
            core.agent_selection = player

    core.step = keep_last_turn
    keep_in_copies(core, old_connect_four)
    return env


def keep_in_copies(core: Any, restore: Any) -> None:
    """A copy of one of PettingZoo's envs is built anew from its arguments."""
    core.__reduce_ex__ = lambda _: (restore, (type(core)(*core._ezpickle_args, **core._ezpickle_kwargs),))
