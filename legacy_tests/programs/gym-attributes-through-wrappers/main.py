import gym
import numpy as np

cart = gym.make("CartPole-v1")
cart.seed(2)
print(cart.x_threshold, cart.gravity, "%.4f" % cart.theta_threshold_radians)
print(hasattr(cart, "force_mag"), hasattr(cart, "goal_position"), getattr(cart, "tau", None))


def fall(task):
    for t in range(1, 600):
        _, _, done, _ = task.step(1)
        if done:
            return t, round(float(task.state[0]), 5)


cart.reset()
print(fall(cart))

cart.unwrapped.force_mag = 2.0
cart.reset()
cart.unwrapped.state = np.array([0.5, 0.0, 0.0, 0.0])
print(cart.force_mag, fall(cart))

# This write stays on the outermost wrapper: the physics never sees it.
cart.gravity = 100.0
cart.reset()
print(cart.gravity, cart.unwrapped.gravity, fall(cart))
print(cart.env.masspole, cart.env.env.length)
