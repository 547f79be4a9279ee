import pickle
from collections import deque, namedtuple

import gym

Outcome = namedtuple("Outcome", "state reward done info")

task = gym.make("MountainCar-v0")
task.seed(9)

history = deque(maxlen=50)
task.reset()
for t in range(400):
    result = task.step(t // 20 % 2 * 2)
    history.append(result)
    if result[2]:
        break
print(t, len(history[-1]), sum(r for _, r, _, _ in history))
restored = pickle.loads(pickle.dumps(list(history)))
print([bool(row[2]) for row in restored[-3:]])

task.reset()
outcome = Outcome(*task.step(1))
n = 1
while not outcome.done and n < 400:
    outcome = Outcome._make(task.step(1))
    n += 1
print(n, "%.5f" % outcome.state[0])

first = task.reset()
transition = (first, 2) + task.step(2)
print(len(transition), transition[3], bool(transition[4]))
