import gym

hill = gym.make("MountainCar-v0")
hill.seed(1)

position, velocity = hill.reset()
print("%.5f %.5f" % (position, velocity))
print("%.5f" % hill.step(2)[0][0], hill.step(2)[1], bool(hill.step(2)[2]))
print(isinstance(hill.step(0)[3], dict), isinstance(hill.step(0)[-1], dict))

steps = 5
while not hill.step(1)[2] and steps < 500:
    steps += 1
print("time limit after", steps + 1)

print("%.5f" % hill.reset()[-1], len(hill.reset()[:1]))
for steps in range(1, 500):
    state, reward, finished = hill.step(0)[:3]
    if finished:
        break
print(steps, reward, "%.5f" % state[0])

hill.reset()
steps = 1
while not hill.step(2)[-2] and steps < 500:
    steps += 1
print(steps)
