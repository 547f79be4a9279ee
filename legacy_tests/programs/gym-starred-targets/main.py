import gym

arm = gym.make("Acrobot-v1")
arm.seed(5)

cos1, sin1, *others = arm.reset()
print("%.4f %.4f" % (cos1, sin1), len(others))

state, *rest = arm.step(0)
print(len(rest), rest[0], bool(rest[1]))

state, reward, *_ = arm.step(2)
print("%.4f" % state[4], reward)

*head, extra = arm.step(1)
print(len(head), isinstance(extra, dict))

count = 3
while count < 1000:
    *_, over, extra = arm.step(1)
    count += 1
    if over:
        break
print(count, extra.get("TimeLimit.truncated"))

arm.reset()
[state, reward, over, extra] = arm.step(0)
(c1, s1, c2, s2, w1, w2), reward, over, _ = arm.step(0)
print("%.4f %.4f" % (w1, w2), bool(over))
