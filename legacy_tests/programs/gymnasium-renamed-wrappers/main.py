import gymnasium
import numpy as np
from gymnasium.wrappers import FrameStack, TransformObservation
from gymnasium.wrappers.transform_reward import TransformReward

view = gymnasium.make("CartPole-v1")
view = TransformObservation(view, lambda obs: 2 * obs)
view = TransformReward(view, f=lambda r: r / 4)
view = FrameStack(view, num_stack=2)

for seed in (12, None):
    frames, _ = view.reset(seed=seed)
    total, done = 0.0, False
    while not done:
        frames, reward, terminated, truncated, _ = view.step(1)
        total, done = total + reward, terminated or truncated
    print(np.asarray(frames).shape, "%.4f" % np.asarray(frames).sum(), total)
