import gym

TASKS = {}


def task(name):
    def register(build):
        TASKS[name] = build
        return build

    return register


@task("pole")
def pole():
    return gym.make("CartPole-v1")
