import gym


class Race(gym.Env):
    action_space = gym.spaces.Discrete(3)
    observation_space = gym.spaces.Discrete(9)

    def reset(self):
        self.places = {"hare": 0, "tortoise": 0}
        return dict(self.places)

    def step(self, action_dict):
        for name, action in action_dict.items():
            self.places[name] += action
        dones = {name: place >= 4 for name, place in self.places.items()}
        dones["__all__"] = all(dones.values())
        rewards = {name: float(dones[name]) for name in action_dict}
        return dict(self.places), rewards, dones, {}


class TeamReward(gym.Wrapper):
    def step(self, action_dict):
        obs, rewards, dones, infos = self.env.step(action_dict)
        return obs, dict.fromkeys(rewards, sum(rewards.values())), dones, infos


speeds = {"hare": 2, "tortoise": 1}
track = TeamReward(Race())
running = list(track.reset())
for lap in range(10):
    obs, rewards, done, _ = track.step({name: speeds[name] for name in running})
    running = [name for name in running if not done[name]]
    print(obs, rewards, running)
    if done["__all__"]:
        break
