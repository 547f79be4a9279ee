import gym
import numpy as np

g = gym.make('MountainCar-v0'); g.seed(4); s = g.reset(); n = 0
lengths, d = [], False
for t in range(450):
    if d: s = g.reset(); lengths.append(n); n = 0
    s, r, d, _ = g.step(1); n += 1
print(lengths, n, '%.5f' % s[0])

p = gym.make('CartPole-v0'); p.seed(4)
o = None; d = False; falls = 0
for t in range(80):
    o = p.reset() if o is None or d else o
    if o[2] > 0: o, r, d, _ = p.step(0)
    else: o, r, d, _ = p.step(1)
    falls += d
print(int(falls), '%.5f' % np.sum(o))

def begin(e): return e.reset(), 0., False

s, total, d = begin(g)
while not d and total > -999: s, r, d, _ = g.step(0); total += r
print(total, '%.5f' % s[0])
a = b = g.reset()
print(a is b, a.shape)
