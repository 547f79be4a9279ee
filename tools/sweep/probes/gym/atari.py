"""Atari games, on the emulator that went with each release."""


def checksum(frame):
    import zlib

    return f"{frame.shape} {frame.dtype} {zlib.crc32(frame.tobytes())}"


def start_game(env, seed):
    if RELEASE < "0.26":
        env.seed(seed)
        return env.reset()
    else:
        return env.reset(seed=seed)[0]


def play_game(env, steps):
    frames, rewards, ends = [], [], []
    for at in range(steps):
        action = (1 + at // 3) % env.action_space.n
        if RELEASE < "0.26":
            frame, reward, done, info = env.step(action)
        else:
            frame, reward, terminated, truncated, info = env.step(action)
            done = terminated or truncated
        frames.append(frame)
        rewards.append(reward)
        ends.append(done)
        if done:
            env.reset()
    return checksum(np.array(frames)), np.array(rewards), np.flatnonzero(ends), rewards[-1], ends[-1], info


@case("Pong-v0", "Breakout-v4", "SpaceInvadersDeterministic-v4", "BreakoutDeterministic-v0", "SeaquestNoFrameskip-v0")
def family():
    env = gym.make(Subject)
    see("spaces", (env.observation_space, env.action_space))
    see("spec", (env.spec.id, env.spec.max_episode_steps, env.spec.reward_threshold, env.spec.nondeterministic))
    see("first frame", checksum(start_game(env, 3)))
    see("steps", play_game(env, 60))
    env.reset()
    see("steps after a reset", play_game(env, 40))
    see("meanings", env.unwrapped.get_action_meanings())


@case("Breakout-ram-v0", "Qbert-ramDeterministic-v4", "Assault-ramNoFrameskip-v4", "PongNoFrameskip-v4")
def limit_and_memory():
    env = gym.make(Subject)
    see("space", env.observation_space)
    see("limit", env.spec.max_episode_steps)
    see("first", checksum(start_game(env, 1)))
    see("steps", play_game(env, 60))


@case("ALE/Breakout-v5", "ALE/Tetris-ram-v5", since="0.20")
def v5():
    env = gym.make(Subject)
    see("spaces", (env.observation_space, env.action_space))
    see("limit", env.spec.max_episode_steps)
    start_game(env, 2)
    see("steps", play_game(env, 60))


@case("AdventureNoFrameskip-v4", "AirRaidNoFrameskip-v4")
def changed_game():
    env = gym.make(Subject)
    see("frame", checksum(start_game(env, 1)))


@case("ids")
def computed():
    import json

    for settings in json.loads('[{"game": "Pong", "skip": "Deterministic"}, {"game": "Boxing", "skip": ""}]'):
        env = gym.make(f"{settings['game']}{settings['skip']}-v0")
        start_game(env, 5)
        see(env.spec.id, play_game(env, 20))


@case("ids")
def listed():
    if RELEASE < "0.24":
        specs = {spec.id: spec for spec in gym.envs.registry.all()}
    else:
        specs = dict(gym.envs.registry)
    see("Pong", sorted(name for name in specs if name.startswith("Pong")))
    see("namespace", "ALE/Pong-v5" in specs)
    see("games", sum(name.endswith("NoFrameskip-v4") for name in specs))
    see("entry point", "AtariEnv" in specs["Pong-v0"].entry_point)
    if RELEASE < "0.26":
        see("kind", specs["Pong-v0"].entry_point.split(":")[0].split(".")[-1])
    for name in ("Pong-v4", "SpaceInvadersNoFrameskip-v0", "Pong-ramDeterministic-v4"):
        see(name, dict(sorted((specs[name]._kwargs if RELEASE < "0.22" else specs[name].kwargs).items())))


@case("BreakoutDeterministic-v4")
def end_of_a_game():
    env = gym.make(Subject)
    start_game(env, 0)
    lives, done = [], False
    while not done:
        if RELEASE < "0.26":
            _, _, done, info = env.step(1)
        else:
            _, _, done, _, info = env.step(1)
        lives.append(info["ale.lives"] if RELEASE < "0.20" else info["lives"])
    see("lives", np.array(lives))
    see("info", info)


@case("Pong-v0")
def seeds():
    env = gym.make(Subject)
    see("returned", [str(each) for each in env.seed(7)] if RELEASE < "0.26" else None)
    start_game(env, 7)
    see("emulator", env.unwrapped.ale.getInt("random_seed"))
    if RELEASE < "0.22":
        see("idle steps", [int(env.unwrapped.np_random.randint(1, 31)) for _ in range(5)])
    else:
        see("idle steps", [int(env.unwrapped.np_random.integers(1, 31)) for _ in range(5)])
    see("steps", play_game(env, 30))
    if RELEASE >= "0.22":
        env.reset(seed=8)
        see("seeded by reset", play_game(env, 30))
    env.unwrapped.seed(9)
    env.reset()
    see("seeded on the game", play_game(env, 30))


@case("Breakout-v4")
def keywords():
    for name, given in {
        "fixed skip": dict(frameskip=2, repeat_action_probability=0.5),
        "random skip": dict(frameskip=(1, 3)),
        "all actions": dict(full_action_space=True),
        "memory": dict(obs_type="ram"),
        "image": dict(obs_type="image"),
        "mode": dict(mode=4, difficulty=1),
        **({} if RELEASE < "0.20" else {"grey": dict(obs_type="grayscale"), "drawn": dict(render_mode="rgb_array")}),
    }.items():
        env = gym.make(Subject, **given)
        start_game(env, 4)
        see(name, (env.observation_space.shape, env.action_space, play_game(env, 25)))


@case("PongNoFrameskip-v4")
def actions():
    env = gym.make(Subject)
    start_game(env, 0)
    see("numpy integer", env.step(np.int64(2))[1])
    see("no dimension", env.step(np.array(2))[1])
    see("negative", env.step(-1)[1])
    refuses("float", env.step(2.0))
    refuses("too large", env.step(6))
    if RELEASE < "0.20":
        see("one dimension", env.step(np.array([2]))[1])
        see("two dimensions", env.step(np.array([[3]]))[1])
        see("list", env.step([2])[1])
    see("memory", env.unwrapped.ale.getRAM())


@case("BreakoutNoFrameskip-v4")
def members():
    env = gym.make(Subject)
    start_game(env, 0)
    play_game(env, 20)
    game = env.unwrapped
    see("through the wrappers", (env.get_action_meanings(), env.ale.lives()))
    see("keys", {str(keys): action for keys, action in game.get_keys_to_action().items()})
    see("action set", [int(each) for each in game._action_set])
    see("observation", checksum(game._get_obs()))
    if RELEASE < "0.20":
        see("memory", game._get_ram())
        see("image", checksum(game._get_image()))
        see("settings", (game.game, game.frameskip, game._obs_type, game._n_actions, game.game_mode, game.viewer))
        see("file", game.game_path.endswith("breakout.bin"))
        game.frameskip = 3
        see("another skip", play_game(env, 10))
    else:
        see("settings", (game._game, game._frameskip, game._obs_type, game._game_mode))


@case("Breakout-v0")
def states():
    import copy
    import pickle

    env = gym.make(Subject)
    start_game(env, 0)
    play_game(env, 10)
    game = env.unwrapped
    partial, full = game.clone_state(), game.clone_full_state()
    see("as an array", isinstance(partial, np.ndarray))
    see("first", play_game(env, 10))
    game.restore_state(pickle.loads(pickle.dumps(partial)))
    see("restored", play_game(env, 10))
    game.restore_full_state(copy.deepcopy(full))
    see("fully restored", play_game(env, 10))
    for name, twin in (("copied", copy.deepcopy(env)), ("pickled", pickle.loads(pickle.dumps(env)))):
        start_game(twin, 1)
        see(name, play_game(twin, 10))


@case("BreakoutNoFrameskip-v4")
def emulator():
    env = gym.make(Subject)
    start_game(env, 0)
    ale = env.unwrapped.ale
    see("act", [ale.act(1), ale.act(np.int32(3)), ale.act(ale.getMinimalActionSet()[2])])
    see("counts", (ale.lives(), ale.game_over(), ale.getFrameNumber(), ale.getEpisodeFrameNumber(), ale.getRAMSize()))
    see("dimensions", ale.getScreenDims())
    see("actions", ([int(each) for each in ale.getLegalActionSet()], np.array(ale.getMinimalActionSet(), int)))
    see("modes", (ale.getAvailableModes(), ale.getAvailableDifficulties()))
    see("settings", (ale.getFloat(b"repeat_action_probability"), ale.getInt("max_num_frames_per_episode")))
    see("screens", [checksum(each) for each in (ale.getScreen(), ale.getScreenRGB(), ale.getScreenGrayscale())])
    grey, memory = np.zeros((210, 160), np.uint8), np.zeros(128, np.uint8)
    ale.getScreenGrayscale(grey)
    ale.getRAM(memory)
    see("filled", (checksum(grey), memory))
    state = ale.cloneState()
    ale.act(4)
    ale.restoreState(state)
    see("restored", (ale.act(0), ale.getRAM()))
    if RELEASE < "0.20":
        see("screen in order", checksum(ale.getScreenRGB2()))
        ale.saveState()
        ale.act(4)
        ale.loadState()
        see("loaded", (ale.act(0), ale.getRAM()))
    ale.setInt(b"max_num_frames_per_episode", 5)
    start_game(env, 0)
    see("frame limit", play_game(env, 12))


@case("PongNoFrameskip-v4")
def drawing():
    if RELEASE < "0.26":
        env = gym.make(Subject)
        see("before a reset", env.render(mode="rgb_array").shape)
        start_game(env, 0)
        see("frame", checksum(env.render(mode="rgb_array")))
    else:
        env = gym.make(Subject, render_mode="rgb_array")
        start_game(env, 0)
        see("frame", checksum(env.render()))
    env.close()


@case("AtariEnv", until="0.26")
def built_directly():
    from gym.envs.atari import AtariEnv

    class Doubled(AtariEnv):
        def seed(self, seed=None):
            return super().seed(None if seed is None else 2 * seed)

        def step(self, action):
            frame, reward, done, info = super().step(action)
            return frame, 2 * reward + 1, done, info

    for name, env in (("default", AtariEnv()), ("own", Doubled("breakout", obs_type="image", frameskip=(2, 4)))):
        start_game(env, 1)
        see(name, (env.observation_space.shape, play_game(env, 20)))
    gym.register("ShortPong-v0", entry_point="gym.envs.atari:AtariEnv", kwargs={"game": "pong"}, max_episode_steps=7)
    short = gym.make("ShortPong-v0")
    start_game(short, 1)
    see("registered", play_game(short, 14))
    for name in ("Pong-v4", "CartPole-v1"):
        made = gym.make(name)
        see(name, hasattr(gym.envs, "atari") and isinstance(made.unwrapped, gym.envs.atari.AtariEnv))


@case("atari_py", until="0.20")
def without_gym():
    import atari_py

    see("games", "space_invaders" in atari_py.list_games())
    ale = atari_py.ALEInterface()
    ale.setInt("random_seed", 123)
    ale.setInt("max_num_frames_per_episode", 108e3)
    ale.setBool("color_averaging", False)
    ale.loadROM(atari_py.get_game_path("space_invaders"))
    moves = ale.getMinimalActionSet()
    see("actions", moves)
    ale.reset_game()
    see("rewards", [ale.act(moves[at // 5 % 6]) for at in range(300)][-1])
    see("screen", checksum(ale.getScreenGrayscale()))


@case("ale_py", since="0.20")
def roms():
    from ale_py import ALEInterface
    from ale_py.roms import SpaceInvaders

    ale = ALEInterface()
    ale.setInt("random_seed", 123)
    ale.loadROM(SpaceInvaders)
    moves = ale.getMinimalActionSet()
    see("rewards", [ale.act(moves[at // 5 % 6]) for at in range(300)][-1])
    see("screen", checksum(ale.getScreenGrayscale()))


@case(AtariPreprocessing, values={"noop_max": [0], "frame_skip": [1], "screen_size": [42]})
def preprocessing():
    subject = Subject(gym.make("BreakoutNoFrameskip-v4"))
    see("first", checksum(start_game(subject, 1)))
    see("steps", play_game(subject, 30))


@case(AtariPreprocessing, skip=["*"])
def lost_life():
    env = Subject(gym.make("BreakoutNoFrameskip-v4"), terminal_on_life_loss=True)
    start_game(env, 1)
    done = False
    while not done:
        done = env.step(1)[2]
    see("game over", (env.game_over, env.lives))


@case("PongNoFrameskip-v0")
def in_a_vector():
    for name, kind in (("sync", gym.vector.SyncVectorEnv), ("async", gym.vector.AsyncVectorEnv)):
        envs = kind([lambda: gym.make(Subject, frameskip=(2, 5))] * 2)
        if RELEASE < "0.26":
            envs.seed(3)
            envs.reset()
        else:
            envs.reset(seed=3)
        see(name, [checksum(envs.step(np.array([2, 3]) if at % 3 else np.array([3, 2]))[0]) for at in range(30)][-1])
        envs.close()
