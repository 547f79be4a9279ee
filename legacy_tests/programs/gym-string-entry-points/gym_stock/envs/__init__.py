from .stock import StockEnv
