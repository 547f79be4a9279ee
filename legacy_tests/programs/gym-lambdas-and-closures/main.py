from functools import partial

import gym


def controls(name, seed):
    sim = gym.make(name)
    sim.seed(seed)
    restart = lambda: sim.reset()
    advance = lambda a: sim.step(a)
    return restart, advance


def run(restart, advance, limit=600):
    x = restart()
    start = float(x[0])
    for t in range(1, limit):
        x, _, end, _ = advance(t % 2)
        if end:
            break
    return t, round(start, 5), round(float(x[0]), 5)


car = controls("MountainCar-v0", 2)
print(run(*car), run(*car))

pole = gym.make("CartPole-v1")
pole.seed(3)
print(run(pole.reset, pole.step))

push_left = partial(pole.step, 0)
pole.reset()
fell, pushes = False, 0
while not fell:
    _, _, fell, _ = push_left()
    pushes += 1
print(pushes)
