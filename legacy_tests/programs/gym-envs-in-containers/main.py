import gym

IDS = {"balance": "CartPole-v0", "climb": "MountainCar-v0", "swing": "Acrobot-v1"}

suite = {name: gym.make(env_id) for name, env_id in IDS.items()}
for offset, member in enumerate(suite.values()):
    member.seed(100 + offset)

for name in sorted(suite):
    x, over, length = suite[name].reset(), False, 0
    while not over and length < 900:
        x, _, over, _ = suite[name].step(length % 2)
        length += 1
    print(name, length, "%.3f" % x[0])

pool = []
for seed in (1, 2):
    pool.append((seed, gym.make("CartPole-v1")))
    pool[-1][1].seed(seed)
while pool:
    seed, worker = pool.pop()
    print(seed, "%.5f" % worker.reset()[0], "%.5f" % worker.reset()[0])

config = {"lr": 0.1, "simulator": suite["climb"]}
print("%.5f" % config["simulator"].reset()[0], bool(suite.get("climb").step(0)[2]))
