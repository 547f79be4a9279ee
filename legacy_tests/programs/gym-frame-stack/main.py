import gym
import numpy as np
from gym.wrappers.frame_stack import FrameStack
from gym.wrappers.time_limit import TimeLimit

stacked = FrameStack(TimeLimit(gym.make("CartPole-v1").unwrapped, 12), num_stack=3)
stacked.seed(15)
print(stacked.observation_space.shape)
for policy in (lambda t: t % 2, lambda t: 1):
    frames = np.array(stacked.reset())
    print([round(float(x), 5) for x in frames[:, 0]])
    for t in range(100):
        lazy, _, done, info = stacked.step(policy(t))
        if done:
            break
    print(t, "%.5f" % lazy[-1][2], "%.5f" % np.asarray(lazy).sum(), info.get("TimeLimit.truncated", False))

pair = gym.wrappers.FrameStack(gym.make("MountainCar-v0"), 2)
pair.seed(15)
older, newer = pair.reset()
print(pair.num_stack, "%.5f %.5f" % (older[0], newer[0]))
