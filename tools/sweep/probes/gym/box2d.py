"""The Box2D envs, by class and by id. CarRacing needs a display before gym 0.22."""


def box2d_episode(env, steps):
    """Its length, its return and its last step."""
    total, space = 0.0, env.action_space
    for time in range(steps):
        action = time // 3 % 4 if isinstance(space, Discrete) else np.sin(np.arange(space.shape[0]) + time / 9)
        last = stepped(env, action if isinstance(space, Discrete) else action.astype(np.float32))
        total += last[1]
        if last[2]:
            break
    return time, float(total), last


def box2d_episodes(env):
    see("start", first_observation(env, 3))
    see("episode", box2d_episode(env, 150))
    see("later", [(env.reset(), box2d_episode(env, 150))[1][:2] for _ in range(3)])
    see("bounds", (env.observation_space.low, env.observation_space.high))


def box2d_spec(env):
    see("spec", (env.spec.id, env.spec.max_episode_steps, env.spec.reward_threshold))
    see("actions", env.action_space)


@case(LunarLander, BipedalWalker)
def box2d_class():
    subject = Subject()
    box2d_episodes(subject)


@case(LunarLanderContinuous, BipedalWalkerHardcore, until="0.21")
def box2d_variant():
    box2d_episodes(Subject())


@case("LunarLander-v2", "LunarLanderContinuous-v2", "BipedalWalker-v3", "BipedalWalkerHardcore-v3")
def box2d_id():
    env = gym.make(Subject)
    box2d_spec(env)
    box2d_episodes(env)


@case("Box2D")
def box2d_arguments():
    if RELEASE < "0.22":

        class Smooth(LunarLander):
            continuous = True

        class Rough(BipedalWalker):
            hardcore = True

        see("class attributes", (Smooth().action_space, Rough().hardcore))
    elif RELEASE < "0.25":
        see("positions", (LunarLander(True).action_space, BipedalWalker(True).hardcore))
        see("track", CarRacing(0, 0.5).verbose)
    else:
        see("positions", (LunarLander(None, True, -5.0).gravity, BipedalWalker(None, True).hardcore))


@case("LunarLander-v2", since="0.26")
def box2d_wind():
    env = gym.make("LunarLander-v2", enable_wind=True)
    see("start", first_observation(env, 3))
    see("episode", box2d_episode(env, 150))


@case("CarRacing", since="0.23")
def box2d_race():
    env = gym.make("CarRacing-v1" if RELEASE < "0.25" else "CarRacing-v2", verbose=0)
    box2d_spec(env)
    see("pixels", float(first_observation(env, 3).mean()))
    see("return", box2d_episode(env, 6)[:2])
    see("place", tuple(env.unwrapped.car.hull.position))
    see("list", stepped(env, [0.0, 1.0, 0.0])[1:])
    env.unwrapped.new_lap = True
    see("lap", stepped(env, np.zeros(3))[2:])
