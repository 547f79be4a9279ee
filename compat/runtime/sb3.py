"""What Stable-Baselines3 1.x did. Each imports it only when called, since gym's helpers share its module."""

import functools
import inspect
from types import SimpleNamespace
from typing import Any

import numpy as np

from rl_migrate.compat.runtime.drawing import render_as
from rl_migrate.compat.runtime.layers import seed_env
from rl_migrate.compat.runtime.streams import OldSpaceRandom, old_np_random, seed_space


def with_defaults(algorithm: Any, **defaults: Any) -> Any:
    """The algorithm with the defaults that are listed under the name of its class."""
    names = [each.__name__ for each in getattr(algorithm, "__mro__", ()) if each.__name__ in defaults]
    return functools.partial(algorithm, **defaults[names[0]]) if names else algorithm


def with_shared_extractor(algorithm: Any) -> Any:
    """An algorithm whose actor and critic share their features extractor unless it is told otherwise."""

    def build(*args: Any, policy_kwargs: Any = None, **kwargs: Any) -> Any:
        given = {"share_features_extractor": True, **(policy_kwargs or {})}
        return algorithm(*args, policy_kwargs=given, **kwargs)

    return build


def with_shared_layers(algorithm: Any) -> Any:
    """An on-policy algorithm whose actor and critic share the layers at the start of a `net_arch` list."""
    import torch
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp

    cls: Any = getattr(algorithm, "func", algorithm)
    cls = type(cls.__self__) if inspect.ismethod(cls) else cls
    if not (isinstance(cls, type) and issubclass(cls, OnPolicyAlgorithm)):
        return algorithm

    # A local class is saved with the model, which then loads anywhere.
    class SharedLayers(BaseFeaturesExtractor):
        def __init__(self, space: Any, inner: Any, sizes: Any, activation: Any, **kwargs: Any) -> None:
            BaseFeaturesExtractor.__init__(self, space, sizes[-1])
            self.inner = inner(space, **kwargs)
            self.shared_net = torch.nn.Sequential(*create_mlp(self.inner.features_dim, 0, sizes, activation))

        def forward(self, observations: Any) -> Any:
            return self.shared_net(self.inner(observations))

    def build(*args: Any, policy_kwargs: Any = None, **kwargs: Any) -> Any:
        given = dict(policy_kwargs or {})
        policy = kwargs["policy"] if "policy" in kwargs else args[0]
        policy = cls.policy_aliases.get(policy, policy)
        if not isinstance(layers := given.get("net_arch"), (list, tuple)):
            return algorithm(*args, policy_kwargs=policy_kwargs, **kwargs)
        count = next((at for at, each in enumerate(layers) if isinstance(each, dict)), len(layers))
        if count and hasattr(policy, "_process_sequence"):  # A recurrent policy had them behind its LSTM.
            raise NotImplementedError(f"{policy.__name__} cannot share layers; write net_arch=dict(pi=..., vf=...)")
        given["net_arch"] = layers[count] if layers[count:] else []
        if count:
            key, taken = "features_extractor_class", (inspect.signature(each).parameters for each in policy.__mro__)
            inner = given.get(key) or next(each[key].default for each in taken if key in each)
            extra = {"inner": inner, "sizes": layers[:count], "activation": given.get("activation_fn", torch.nn.Tanh)}
            if not given.get("normalize_images", True) and "normalized_image" in inspect.signature(inner).parameters:
                extra["normalized_image"] = True
            given["features_extractor_kwargs"] = {**(given.get("features_extractor_kwargs") or {}), **extra}
            given["features_extractor_class"] = SharedLayers
        return algorithm(*args, policy_kwargs=given, **kwargs)

    return build


def with_eval_env(algorithm: Any) -> Any:
    """An algorithm that takes `create_eval_env`. `with_evaluation` makes that env."""

    def build(*args: Any, create_eval_env: bool = False, **kwargs: Any) -> Any:
        model, env = algorithm(*args, **kwargs), args[1] if args[1:] else kwargs.get("env")
        if create_eval_env and isinstance(env, str):
            getattr(algorithm, "__self__", model)._eval_env_id = env
        return model

    return build


def with_evaluation(learn: Any) -> Any:
    """A model's `learn` that takes `eval_env`, `eval_freq`, `n_eval_episodes` and `eval_log_path`."""
    from stable_baselines3.common.base_class import BaseAlgorithm, maybe_make_env
    from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback, EvalCallback

    model = getattr(learn, "__self__", None)
    if not isinstance(model, BaseAlgorithm) or "eval_env" in inspect.signature(learn).parameters:
        return learn

    def evaluating(total_timesteps: int, callback: Any = None, *args: Any, **kwargs: Any) -> Any:
        env, path = kwargs.pop("eval_env", None), kwargs.pop("eval_log_path", None)
        options = {"eval_freq": kwargs.pop("eval_freq", -1), "n_eval_episodes": kwargs.pop("n_eval_episodes", 5)}
        if env is None and hasattr(model, "_eval_env_id"):
            env = model._wrap_env(maybe_make_env(model._eval_env_id, model.verbose), model.verbose)
        elif env is not None:
            env = model._wrap_env(env, model.verbose)
            if model.seed is not None:
                seed_vec_env(env, model.seed)
        if env is not None:
            first = callback if isinstance(callback, (list, BaseCallback)) else ConvertCallback(callback)
            last = EvalCallback(env, best_model_save_path=path, log_path=path, **options)
            callback = [*first, last] if isinstance(first, list) else [first, last]
        return learn(total_timesteps, callback, *args, **kwargs)

    return evaluating


def stop_on_false(callback: Any) -> Any:
    """A function that ends training only by returning False. Any other callback passes through."""
    return (lambda *args: callback(*args) is not False) if callable(callback) else callback


class UnsavedSpaceRandom(OldSpaceRandom):
    """A saved model holds its action space, and must load without this code. Loading seeds the space anew."""

    def __reduce__(self) -> Any:
        return np.random.default_rng, (self.state[1],)


def unsaved_space_random(seed: Any) -> Any:
    """`old_space_random` for the action space of a model."""
    generator, (source, seed) = UnsavedSpaceRandom(), old_np_random(seed)
    generator.set_state(source.get_state())
    return generator, seed


def seed_vec_env(venv: Any, seed: Any = None) -> Any:
    """`VecEnv.seed` with gym's old generator. It acts at once, and not at the next reset."""
    seeds, base = venv.seed(seed), venv.unwrapped
    if vars(base).get("_seeds", [None])[0] is None:  # The class has its own way of seeding.
        return seeds
    base._reset_seeds()
    if isinstance(vars(base).get("envs"), list):
        return [seed_env(env, each, old_np_random) for env, each in zip(base.envs, seeds)]
    if base.has_attr("seed"):
        return [base.env_method("seed", each, indices=at)[0] for at, each in enumerate(seeds)]
    for at, each in enumerate(seeds):
        base.set_attr("np_random", old_np_random(each)[0], at)
    return [[each] for each in seeds]


def seed_model(model: Any, seed: Any = None) -> None:
    """`set_random_seed` of a model, with gym's old generators."""
    model.set_random_seed(seed)
    if seed is not None:
        seed_space(model.action_space, seed, unsaved_space_random)
        if model.env is not None:
            seed_vec_env(model.env, seed)


def set_model_env(model: Any, env: Any, *args: Any, **kwargs: Any) -> Any:
    """`set_env` of a model before Stable-Baselines3 1.6.1, which took any number of envs."""
    if hasattr(model, "_wrap_env"):
        model.n_envs = getattr(env, "num_envs", 1)
    return model.set_env(env, *args, **kwargs)


def with_old_seeds(made: Any) -> Any:
    """A new model or vector env, in which its `seed` argument gives the episodes and samples of gym before 0.22."""
    is_model = hasattr(type(made), "set_random_seed")
    venv = made.env if is_model else made
    seed = made.seed if is_model else getattr(getattr(venv, "unwrapped", None), "_seeds", [None])[0]
    if seed is not None and venv is not None:
        seed_vec_env(venv, seed)
        for at, owner in enumerate([made] if is_model else vars(venv.unwrapped).get("envs", ())):
            seed_space(owner.action_space, seed + at, unsaved_space_random)
    return made


def old_rendering(venv: Any) -> Any:
    """A vector env's `render` and `get_images`, which need no `render_mode`. Any other object passes through."""
    from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
    from stable_baselines3.common.vec_env.base_vec_env import tile_images

    if not isinstance(venv, VecEnv) or not type(venv).render.__module__.startswith("stable_baselines3."):
        return venv
    if isinstance(venv, VecEnvWrapper):
        return old_rendering(venv.venv)
    envs = vars(venv).get("envs", ())

    def get_images() -> Any:
        if not envs and type(venv).__name__ == "SubprocVecEnv" and venv.render_mode != "rgb_array":
            raise RuntimeError('make the envs of a SubprocVecEnv with render_mode="rgb_array"')
        return [render_as(env, "rgb_array") for env in envs] or venv.get_images()

    def render(mode: str = "human") -> Any:
        if len(envs) == 1:
            return render_as(envs[0], mode)
        picture = tile_images(get_images())
        if mode != "human":
            return picture
        import cv2

        cv2.imshow("vecenv", picture[:, :, ::-1])
        cv2.waitKey(1)
        return None

    return SimpleNamespace(render=render, get_images=get_images)
