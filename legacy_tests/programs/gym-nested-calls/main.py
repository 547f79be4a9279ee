import gym
import numpy as np

W = np.array([0.1, -0.3, 1.0, 0.1])


def features(x):
    return np.tanh(np.asarray(x, dtype=np.float64))


def unpack(x, r, stop, extra):
    return features(x), r, stop


pole = gym.make("CartPole-v0")
pole.seed(11)
for episode in range(4):
    phi = features(pole.reset())
    score, stop = 0.0, False
    while not stop:
        phi, r, stop = unpack(*pole.step(int(phi @ W > 0)))
        score += r
    print(episode, score, "%.5f" % phi[0])
print(len(pole.reset()), "%.5f" % np.abs(pole.reset()).max())
print("{:.4f} {:.4f} {:.4f} {:.4f}".format(*pole.reset()))
print(f"{pole.reset().reshape(1, -1)[0, 2]:.5f}", pole.reset().shape)
