from itertools import islice

import gym


def act(task, action):
    return task.step(action)


def restart(task, warmup=0):
    if not warmup:
        return task.reset()
    task.reset()
    for _ in range(warmup):
        state = act(task, 0)[0]
    return state


def experience(task):
    while True:
        yield restart(task), 0.0, False, {}
        done = False
        while not done:
            result = act(task, 1)
            done = result[2]
            yield result


def scripted(task, actions):
    for action in actions:
        yield task.step(action)


car = gym.make("MountainCar-v0")
car.seed(31)
print([t for t, (_, _, done, _) in enumerate(islice(experience(car), 450)) if done])
print("%.5f %.5f" % (restart(car)[0], restart(car, warmup=4)[0]))
for t, (state, reward, done, info) in enumerate(scripted(car, [2] * 300)):
    if done:
        break
print(t, "%.5f" % state[0])
