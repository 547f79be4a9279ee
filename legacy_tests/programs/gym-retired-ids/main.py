import gym
import numpy as np

TASKS = ["Taxi-v3", "CliffWalking-v0"]


def q_learning(world, steps):
    rng = np.random.RandomState(0)
    q = np.zeros((world.observation_space.n, world.action_space.n))
    s, episodes = world.reset(), 0
    for _ in range(steps):
        a = int(rng.randint(q.shape[1]) if rng.rand() < 0.1 else q[s].argmax())
        s2, r, done, _ = world.step(a)
        q[s, a] += 0.5 * (r + 0.9 * q[s2].max() * (not done) - q[s, a])
        episodes += int(done)
        s = world.reset() if done else s2
    return episodes, round(float(q.sum()), 3)


for name in TASKS:
    grid = gym.make(name)
    grid.seed(3)
    print(name.split("-")[0], q_learning(grid, 1500))
