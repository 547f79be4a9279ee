import gym
import numpy as np

cars = [gym.make("MountainCar-v0") for _ in range(3)]
[car.seed(20 + k) for k, car in enumerate(cars)]

starts = np.array([car.reset() for car in cars])
print(starts.shape, [round(float(x), 5) for x in starts[:, 0]])

for t in range(1, 300):
    results = [car.step(a) for car, a in zip(cars, (0, 1, 2))]
    states, rewards, ends, extras = map(list, zip(*results))
    if any(ends):
        break
print(t, [bool(e) for e in ends], sum(rewards), [round(float(s[0]), 5) for s in states])

by_index = {k: car.reset()[0] for k, car in enumerate(cars)}
print({k: round(float(x), 5) for k, x in by_index.items()})
print(sum(r for _, r, _, _ in (car.step(1) for car in cars)))
finished = [t for t in range(199) for car in cars if car.step(1)[2]]
print(finished)
