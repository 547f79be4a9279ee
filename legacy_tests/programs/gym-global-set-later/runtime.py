from gym import make as build

WORLD = None


def setup(name, seed):
    global WORLD
    WORLD = build(name)
    WORLD.seed(seed)
