from gym.envs.registration import register

register(id="Shop-v0", entry_point="shop.envs:ShopEnv", max_episode_steps=7, kwargs={"price": 2.0})
