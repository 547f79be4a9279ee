import gym


def length(task):
    task.reset()
    for t in range(1, 700):
        _, _, done, _ = task.step(1)
        real_end = float(done) if t < task._max_episode_steps else 0.0
        if done:
            return t, real_end, task._elapsed_steps


class Bonus(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 1


car = gym.make("MountainCar-v0")
car.seed(0)
print(car._max_episode_steps, car.spec.max_episode_steps, length(car))
car._max_episode_steps = 35
print(length(car))

shaped = Bonus(car)
shaped.env._max_episode_steps = 20
shaped.reset()
steps, done = 0, False
while not done and steps < 700:
    _, reward, done, _ = shaped.step(1)
    steps += 1
print(steps, reward, hasattr(shaped, "_max_episode_steps"), hasattr(car, "_max_episode_steps"))
