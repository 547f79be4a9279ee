import gym

bench = gym.make("CartPole-v1")


def evaluate(seed=None):
    if seed is not None:
        bench.seed(seed)
    state = bench.reset()
    start, length, done = float(state[0]), 0, False
    while not done:
        state, _, done, _ = bench.step(int(state[2] > 0))
        length += 1
    return round(start, 5), length


for seed in (0, None, 0, 5, None, None):
    print(seed, evaluate(seed))

for episode in range(4):
    if episode % 2 == 0:
        bench.seed(1000 + episode)
    print("%.5f" % bench.reset()[1])

bench.seed(1)
bench.seed(seed=2)
print("%.5f" % bench.reset()[0])
