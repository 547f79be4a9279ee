import gym

modern = gym.make("MountainCar-v0", new_step_api=True)
classic = gym.make("MountainCar-v0")

state = modern.reset(seed=1)
for t in range(1, 500):
    state, reward, terminated, truncated, info = modern.step(2)
    if terminated or truncated:
        break
print(t, "%.5f" % state[0], bool(terminated), bool(truncated))

state = classic.reset(seed=1)
for t in range(1, 500):
    state, reward, done, info = classic.step(2)
    if done:
        break
print(t, "%.5f" % state[0], bool(done))
print("%.5f %.5f" % (modern.reset()[0], classic.reset()[0]))
