from shop.envs.shop_env import ShopEnv
