"""gym's behaviour where gymnasium has no plain form. A rewrite copies these into the project that needs them."""

from rl_migrate.compat.runtime.control_envs import (
    Float64Acrobot,
    Float64CartPole,
    Float64ContinuousCar,
    Float64MountainCar,
    Float64PendulumV0,
    OldCartPole,
    OldContinuousCar,
    OldPendulum,
    PendulumV0,
)
from rl_migrate.compat.runtime.drawing import render_as, render_frame
from rl_migrate.compat.runtime.frames import (
    FrameStack,
    GrayScaleObservation,
    LazyFrames,
    PixelObservationWrapper,
    ResettingPixelObservation,
    ResizeObservation,
    ResizeToSpace,
)
from rl_migrate.compat.runtime.layers import has_wrapper_attr, seed_env, set_env_seed, wrapper_attr
from rl_migrate.compat.runtime.statistics import (
    ArrayEpisodeStatistics,
    NormalizeObservation,
    NormalizeReward,
    NormalizeRewardToTermination,
    PlainEpisodeStatistics,
    RecordEpisodeStatistics,
)
from rl_migrate.compat.runtime.steps import new_step, old_reset, old_step
from rl_migrate.compat.runtime.streams import (
    create_seed,
    hash_seed,
    int_list_from_bigint,
    old_np_random,
    old_space_random,
    seed_np_random,
    seed_space,
)
from rl_migrate.compat.runtime.tabular import DiscreteEnv
from rl_migrate.compat.runtime.text_envs import (
    OldBlackjack,
    OldCliffWalking,
    OldFrozenLake,
    OldTaxi,
    SuitlessBlackjack,
    random_lake,
)
from rl_migrate.compat.runtime.transforms import ClipAction, FilterObservation, RescaleAction, TimeAwareObservation
from rl_migrate.compat.runtime.vector_envs import for_vectors, with_action_tuple, with_old_infos
from rl_migrate.compat.runtime.vectors import old_vector_step, reset_with_infos
from rl_migrate.compat.runtime.wrappers import AutoResetWrapper, DropEpisodeInfo, EpisodeRecorder

__all__ = [
    "ArrayEpisodeStatistics",
    "AutoResetWrapper",
    "ClipAction",
    "DiscreteEnv",
    "DropEpisodeInfo",
    "EpisodeRecorder",
    "FilterObservation",
    "Float64Acrobot",
    "Float64CartPole",
    "Float64ContinuousCar",
    "Float64MountainCar",
    "Float64PendulumV0",
    "FrameStack",
    "GrayScaleObservation",
    "LazyFrames",
    "NormalizeObservation",
    "NormalizeReward",
    "NormalizeRewardToTermination",
    "OldBlackjack",
    "OldCartPole",
    "OldCliffWalking",
    "OldContinuousCar",
    "OldFrozenLake",
    "OldPendulum",
    "OldTaxi",
    "PendulumV0",
    "PixelObservationWrapper",
    "PlainEpisodeStatistics",
    "RecordEpisodeStatistics",
    "RescaleAction",
    "ResettingPixelObservation",
    "ResizeObservation",
    "ResizeToSpace",
    "SuitlessBlackjack",
    "TimeAwareObservation",
    "create_seed",
    "for_vectors",
    "has_wrapper_attr",
    "hash_seed",
    "int_list_from_bigint",
    "new_step",
    "old_np_random",
    "old_reset",
    "old_space_random",
    "old_step",
    "old_vector_step",
    "random_lake",
    "render_as",
    "render_frame",
    "reset_with_infos",
    "seed_env",
    "seed_np_random",
    "seed_space",
    "set_env_seed",
    "with_action_tuple",
    "with_old_infos",
    "wrapper_attr",
]
