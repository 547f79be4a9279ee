import gym
import numpy as np
from gym import wrappers

drive = gym.make("MountainCarContinuous-v0")
drive = wrappers.ClipAction(drive)
drive = wrappers.TransformObservation(drive, lambda o: np.clip(o, -0.55, 0.55))
drive = wrappers.TransformReward(drive, f=lambda r: 10 * r)
drive = wrappers.TransformObservation(env=drive, f=np.negative)
drive = wrappers.TimeLimit(drive, max_episode_steps=40)
drive.seed(19)

top = float(drive.action_space.high[0])
print(top, drive.observation_space.shape)
for gain in (0.5, 3.0):
    obs, total, done, t = drive.reset(), 0.0, False, 0
    while not done and t < 100:
        obs, reward, done, _ = drive.step(np.array([gain * top]))
        total += reward
        t += 1
    print(t, "%.3f %.3f" % (total, obs[0]))
