"""Envs that come from a queue and from a pickle, where the analysis loses them."""
import pickle, queue, threading
import gym

jobs, out = queue.Queue(), []
for _ in range(2):
    jobs.put(gym.make("CartPole-v1"))

def start(env, seed):
    env.seed(seed)
    return env.reset()

def work():
    while not jobs.empty():
        out.append(start(jobs.get(), len(out)).round(3))

t = threading.Thread(target=work); t.start(); t.join()
print(out)
clone = pickle.loads(pickle.dumps(gym.make("MountainCar-v0")))
clone.seed(1)
print(clone.reset().round(3))
