import gym

import gym_stock  # registers the ids

for name, overrides in [("Stock-v0", {}), ("StockBig-v0", {"demand": 9})]:
    shop = gym.make(name, **overrides)
    shop.seed(5)
    for _ in range(2):
        level, profit, days, closed = shop.reset(), 0.0, 0, False
        while not closed and days < 99:
            level, gain, closed, info = shop.step(2)
            profit, days = profit + gain, days + 1
        print(name, shop.capacity, days, profit, level, info.get("TimeLimit.truncated", False))
