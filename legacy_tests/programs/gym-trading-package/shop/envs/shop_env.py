import numpy as np

from .base import Base


class ShopEnv(Base):
    def __init__(self, stock=3, price=1.0):
        super().__init__()
        self.stock, self.price, self.history = stock, price, []
        self.reset()

    def reset(self) -> np.ndarray:
        self.left, self.cash = self.stock, 0
        return self._next_observation()

    def _next_observation(self):
        return np.array([self.left, self.cash], dtype=np.float32)

    def _sell(self):
        sold = int(self.np_random.randint(0, 3))
        self.left -= sold
        self.cash += sold * self.price
        self.history.append(sold)
        return self._next_observation(), sold * self.price, self.left <= 0, dict(sold=sold)

    def step(self, action):
        if action:
            return self._sell()
        return (
            self._next_observation(),  # unchanged
            0.0,
            False,  # waiting never ends it
            {},
        )
