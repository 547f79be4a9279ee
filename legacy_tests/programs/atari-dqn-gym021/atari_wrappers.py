from collections import deque

import cv2
import gym
import numpy as np
from gym import spaces


class NoopReset(gym.Wrapper):
    def __init__(self, env, most=30):
        gym.Wrapper.__init__(self, env)
        self.most = most
        assert env.unwrapped.get_action_meanings()[0] == "NOOP"

    def reset(self, **kwargs):
        frame = self.env.reset(**kwargs)
        for _ in range(self.unwrapped.np_random.randint(1, self.most + 1)):
            frame, _, done, _ = self.env.step(0)
            if done:
                frame = self.env.reset(**kwargs)
        return frame

    def step(self, action):
        return self.env.step(action)


class FireReset(gym.Wrapper):
    def reset(self, **kwargs):
        self.env.reset(**kwargs)
        for action in (1, 2):
            frame, _, done, _ = self.env.step(action)
            if done:
                self.env.reset(**kwargs)
        return frame


class EpisodicLife(gym.Wrapper):
    def __init__(self, env):
        gym.Wrapper.__init__(self, env)
        self.lives, self.is_over = 0, True

    def step(self, action):
        frame, reward, done, info = self.env.step(action)
        self.is_over = done
        left = self.env.unwrapped.ale.lives()
        if 0 < left < self.lives:
            done = True
        self.lives = left
        return frame, reward, done, info

    def reset(self, **kwargs):
        if self.is_over:
            frame = self.env.reset(**kwargs)
        else:
            frame, _, _, _ = self.env.step(0)
        self.lives = self.env.unwrapped.ale.lives()
        return frame


class MaxAndSkip(gym.Wrapper):
    def __init__(self, env, skip=4):
        gym.Wrapper.__init__(self, env)
        self._last_two = np.zeros((2,) + env.observation_space.shape, dtype=np.uint8)
        self._skip = skip

    def step(self, action):
        gained, done = 0.0, None
        for left in reversed(range(self._skip)):
            frame, reward, done, info = self.env.step(action)
            if left < 2:
                self._last_two[left] = frame
            gained += reward
            if done:
                break
        return self._last_two.max(axis=0), gained, done, info

    def reset(self, **kwargs):
        return self.env.reset(**kwargs)


class Warp(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Box(low=0, high=255, shape=(84, 84, 1), dtype=np.uint8)

    def observation(self, frame):
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (84, 84), interpolation=cv2.INTER_AREA)[:, :, None]


class Clip(gym.RewardWrapper):
    def reward(self, reward):
        return np.sign(reward)


class Frames:
    def __init__(self, frames):
        self._frames = frames

    def __array__(self, dtype=None):
        joined = np.concatenate(self._frames, axis=-1)
        return joined if dtype is None else joined.astype(dtype)


class Stack(gym.Wrapper):
    def __init__(self, env, depth):
        gym.Wrapper.__init__(self, env)
        self.frames = deque([], maxlen=depth)
        shape = env.observation_space.shape[:-1] + (depth,)
        self.observation_space = spaces.Box(low=0, high=255, shape=shape, dtype=env.observation_space.dtype)

    def reset(self):
        self.frames.extend([self.env.reset()] * self.frames.maxlen)
        return Frames(list(self.frames))

    def step(self, action):
        frame, reward, done, info = self.env.step(action)
        self.frames.append(frame)
        return Frames(list(self.frames)), reward, done, info


def make_atari(env_id):
    env = gym.make(env_id)
    assert "NoFrameskip" in env.spec.id
    return MaxAndSkip(NoopReset(env))


def wrap_for_dqn(env):
    env = EpisodicLife(env)
    if "FIRE" in env.unwrapped.get_action_meanings():
        env = FireReset(env)
    return Stack(Clip(Warp(env)), 4)
