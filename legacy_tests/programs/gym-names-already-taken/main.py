import gym

terminated = []  # ids of the runs that were stopped early
truncated = 0  # log lines that were cut short
info = {"experiment": "bang-bang"}


def log(line):
    global truncated
    if len(line) > 24:
        truncated += 1
    print(line[:24])


def trial(game, run_id):
    _ = "run"
    term, trunc = "autumn", 3
    obs = game.reset()
    for t in range(1, 400):
        obs, reward, done, details = game.step(2 if obs[1] > 0 and run_id else 0)
        if done:
            break
    if t < 200:
        terminated.append(run_id)
    log("%s %d %s %d %s" % (_, run_id, term, t, "x" * trunc * run_id * 2))


mountain = gym.make("MountainCar-v0")
mountain.seed(0)
for k in range(3):
    trial(mountain, k)
obs = mountain.reset()
obs, reward, done, _ = mountain.step(1)
print(terminated, truncated, info, bool(done))
