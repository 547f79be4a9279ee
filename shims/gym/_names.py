"""gym's module tree: for each module, lines of `where: names`.

`where` is a module of gymnasium or, with an underscore, of this package. `name<22` was gone in gym 0.22, and `name>24`
came after 0.24. `name=other` has another name where it is found. A module's own path takes the same bounds.
"""

_BASES = "_core: Env Wrapper ObservationWrapper RewardWrapper ActionWrapper GoalEnv<22"
_FLATTEN = "_space_tools: flatdim flatten flatten_space unflatten"
_PRNG = "_seeding: np_random=shared_generator<11 seed=seed_shared_generator<11"
_BATCH = "_vector.batching: batch_space BaseGymSpaces _BaseGymSpaces=BaseGymSpaces iterate>21"
_ARRAYS = "_vector.batching: concatenate create_empty_array"
_MEMORY = "_vector.batching: create_shared_memory read_from_shared_memory write_to_shared_memory"
_MISC = "gymnasium.vector.utils: CloudpickleWrapper clear_mpi_env_vars"
_CUBES = "_envs.pictures: CubeCrash CubeCrashSparse CubeCrashScreenBecomesBlack"
_DIGITS = "_envs.pictures: MemorizeDigits"
_SCHEDULE = "_wrappers.video: capped_cubic_video_schedule"

# By the module that each had to itself. `wrappers` holds them all.
_WRAPPERS = {
    "atari_preprocessing": "_wrappers.borrowed: AtariPreprocessing",
    "autoreset>23": "_wrappers.episodes: AutoResetWrapper>23",
    "clip_action": "_wrappers.transforms: ClipAction",
    "dict<20": "_wrappers.observations: FlattenDictWrapper<20",
    "filter_observation": "_wrappers.observations: FilterObservation",
    "flatten_observation": "_wrappers.observations: FlattenObservation",
    "frame_stack": "_wrappers.frames: FrameStack LazyFrames",
    "gray_scale_observation": "_wrappers.frames: GrayScaleObservation",
    "human_rendering>24": "_wrappers.borrowed: HumanRendering>24",
    "monitor<23": "_wrappers.monitor: Monitor<23",
    "normalize": "_wrappers.statistics: NormalizeObservation NormalizeReward",
    "order_enforcing": "_wrappers.episodes: OrderEnforcing",
    "record_episode_statistics": "_wrappers.statistics: RecordEpisodeStatistics",
    "record_video": f"_wrappers.video: RecordVideo\n{_SCHEDULE}",
    "render_collection>25": "_wrappers.borrowed: RenderCollection>25",
    "rescale_action": "_wrappers.transforms: RescaleAction",
    "resize_observation": "_wrappers.frames: ResizeObservation",
    "step_api_compatibility>24": "_wrappers.compatibility: StepAPICompatibility>24",
    "time_aware_observation": "_wrappers.observations: TimeAwareObservation",
    "time_limit": "_wrappers.episodes: TimeLimit",
    "transform_observation": "_wrappers.transforms: TransformObservation",
    "transform_reward": "_wrappers.transforms: TransformReward",
    "vector_list_info>23": "_wrappers.compatibility: VectorListInfo>23",
}

MODULES = {
    "": f"""{_BASES}\n_spaces: Space\n_registration: make register spec\n_version: __version__=VERSION
        _configuration: logger_setup<10 undo_logger_setup<11""",
    "configuration<10": "_configuration: logger_setup undo_logger_setup",
    "core": f"{_BASES}\n_spaces: Space\ngymnasium.core: ObsType ActType RenderFrame",
    "version": "_version: VERSION",
    "envs": "_registration: make register spec registry",
    "envs.registration": """_registration: make register spec registry namespace load_env_plugins EnvRegistry
        _spec_tree: EnvSpecTree>21<24
        _specs: EnvSpec load env_id_re
        gymnasium.envs.registration: ENV_ID_RE parse_env_id get_env_id
        _registration: find_highest_version""",
    "envs.atari<26": "_envs.atari: AtariEnv",
    "envs.atari.atari_env<20": "_envs.atari: AtariEnv ACTION_MEANING to_ram",
    "envs.atari.environment>19<26": "_envs.atari: AtariEnv",
    "envs.unittest<22": f"{_CUBES}\n{_DIGITS}",
    "envs.unittest.cube_crash<22": _CUBES,
    "envs.unittest.memorize_digits<22": _DIGITS,
    "envs.toy_text.discrete<22": "_envs.tabular: DiscreteEnv\ngymnasium.envs.toy_text.utils: categorical_sample",
    "spaces": f"""_spaces: Space Box Discrete MultiBinary MultiDiscrete Tuple Dict Graph>24 Sequence>24 Text>24
        gymnasium.spaces: GraphInstance>24\n{_FLATTEN}\n{_PRNG}""",
    "spaces.box": "_spaces: Box\ngymnasium.spaces.box: is_float_integer",
    "spaces.dict": "_spaces: Dict",
    "spaces.dict_space<20": "_spaces: Dict",
    "spaces.discrete": "_spaces: Discrete",
    "spaces.graph>24": "_spaces: Graph\ngymnasium.spaces: GraphInstance",
    "spaces.multi_binary": "_spaces: MultiBinary",
    "spaces.multi_discrete": "_spaces: MultiDiscrete",
    "spaces.prng<11": _PRNG,
    "spaces.sequence>24": "_spaces: Sequence",
    "spaces.space": "_spaces: Space\ngymnasium.core: T_cov=ObsType",
    "spaces.text>24": "_spaces: Text\ngymnasium.spaces.text: alphanumeric",
    "spaces.tuple": "_spaces: Tuple",
    "spaces.tuple_space<20": "_spaces: Tuple",
    "spaces.utils": _FLATTEN,
    "utils": "gymnasium.utils: EzPickle colorize",
    "utils.atomic_write<23": "_files: atomic_write",
    "utils.closer<23": "_files: Closer",
    "utils.colorize": "gymnasium.utils.colorize: colorize color2num",
    "utils.env_checker": "_wrappers.borrowed: check_env\ngymnasium.utils.env_checker: data_equivalence",
    "utils.ezpickle": "gymnasium.utils: EzPickle",
    "utils.json_utils<23": "_files: json_encode_np",
    "utils.passive_env_checker>23": """gymnasium.utils.passive_env_checker: check_action_space check_observation_space
        gymnasium.utils.passive_env_checker: check_obs check_space
        gymnasium.utils.passive_env_checker: env_reset_passive_checker env_step_passive_checker""",
    "utils.play": """_wrappers.borrowed: play
        gymnasium.utils.play: PlayPlot display_arr MissingKeysToAction PlayableGame""",
    "utils.renderer>24<26": "_envs.renderer: Renderer",
    "utils.save_video>25": f"{_SCHEDULE}\ngymnasium.utils.save_video: save_video",
    "utils.seeding": """_seeding: np_random hash_seed<26 create_seed<26 RandomNumberGenerator>21
        _seeding: RNG=RandomNumberGenerator>21 _int_list_from_bigint=words_of<26 _bigint_from_bytes=number_in<26""",
    "utils.step_api_compatibility>24": """_steps: step_api_compatibility step_to_new_api=five<26 step_to_old_api=four<26
        _steps: convert_to_terminated_truncated_step_api=five>25 convert_to_done_step_api=four>25""",
    "vector": """_vector.base: VectorEnv VectorEnvWrapper
        _vector.batches: SyncVectorEnv AsyncVectorEnv make""",
    "vector.async_vector_env": "_vector.batches: AsyncVectorEnv\ngymnasium.vector.async_vector_env: AsyncState",
    "vector.sync_vector_env": "_vector.batches: SyncVectorEnv",
    "vector.vector_env": "_vector.base: VectorEnv VectorEnvWrapper",
    "vector.utils": f"{_BATCH}\n{_ARRAYS}\n{_MEMORY}\n{_MISC}",
    "vector.utils.misc": _MISC,
    "vector.utils.numpy_utils": _ARRAYS,
    "vector.utils.shared_memory": _MEMORY,
    "vector.utils.spaces": _BATCH,
    "wrappers": "\n".join(_WRAPPERS.values()),
    **{f"wrappers.{module}": names for module, names in _WRAPPERS.items()},
    "wrappers.compatibility>25": "_wrappers.compatibility: EnvCompatibility LegacyEnv",
    "wrappers.env_checker>23": "_wrappers.episodes: PassiveEnvChecker",
    "wrappers.monitor<23": f"""_wrappers.monitor: Monitor disable_videos monitor_closer\n{_SCHEDULE}
        _wrappers.monitor_files: FILE_PREFIX MANIFEST_PREFIX load_results
        _wrappers.monitor_files: detect_training_manifests detect_monitor_files clear_monitor_files""",
    "wrappers.monitoring": "",
    "wrappers.monitoring.stats_recorder<23": "_wrappers.monitor_files: StatsRecorder",
    "wrappers.monitoring.video_recorder": "_wrappers.video: VideoRecorder ImageEncoder",
    "wrappers.normalize": f"{_WRAPPERS['normalize']} RunningMeanStd update_mean_var_count_from_moments",
    "wrappers.pixel_observation": "_wrappers.observations: PixelObservationWrapper STATE_KEY",
}

# Programs assign to the variables of these, so each is one real module of this package.
WHOLE_MODULES = {"error": "_errors", "logger": "_logger", "envs.classic_control.rendering<22": "_envs.rendering"}

# These packages of `envs` mirror gymnasium's, module for module.
ENV_FAMILIES = ("box2d", "classic_control", "mujoco", "toy_text")
