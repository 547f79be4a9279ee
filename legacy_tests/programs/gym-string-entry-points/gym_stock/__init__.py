from gym.envs.registration import register

register(id="Stock-v0", entry_point="gym_stock.envs:StockEnv", max_episode_steps=10)
register(
    id="StockBig-v0",
    entry_point="gym_stock.envs.stock:StockEnv",
    kwargs={"capacity": 30},
    max_episode_steps=25,
)
