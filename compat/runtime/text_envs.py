"""gymnasium's toy text envs, giving what gym's did."""

from typing import Any

import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, blackjack, frozen_lake


class OldBlackjack(BlackjackEnv):
    """Blackjack that tells of a usable ace by a bool."""

    def _get_obs(self) -> Any:
        total, shown, ace = super()._get_obs()
        return total, shown, bool(ace)


class SuitlessBlackjack(OldBlackjack):
    """Blackjack that draws no suit for the dealer's card, so that a seed deals the games that it did."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._deal()

    def reset(self, seed: Any = None, options: Any = None) -> Any:
        super(BlackjackEnv, self).reset(seed=seed)
        self._deal()
        return self._get_obs(), {}

    def _deal(self) -> None:
        self.dealer, self.player = blackjack.draw_hand(self.np_random), blackjack.draw_hand(self.np_random)
        face = {1: "A", 10: "K"}.get(self.dealer[0], str(self.dealer[0]))
        self.dealer_top_card_suit, self.dealer_top_card_value_str = "S", face


def random_lake(size: int = 8, p: float = 0.8) -> Any:
    """gym's `generate_random_map`, which follows `numpy.random.seed`."""
    while True:
        board: Any = np.random.choice(["F", "H"], (size, size), p=[min(p, 1), 1 - min(p, 1)])
        board[0, 0], board[-1, -1] = "S", "G"
        if frozen_lake.is_valid(board, size):
            return ["".join(row) for row in board]


class OldFrozenLake(FrozenLakeEnv):
    """FrozenLake with rewards that are floats, and three equal chances on slippery ice. It starts as it is made."""

    def __init__(self, render_mode: Any = None, desc: Any = None, map_name: Any = "4x4", **kwargs: Any) -> None:
        desc = random_lake() if desc is None and map_name is None else desc
        super().__init__(render_mode, desc, map_name, **kwargs)
        for state, moves in self.P.items():
            for outcomes in moves.values() if np.ravel(self.desc)[state] not in b"GH" else ():
                for at, (p, to, reward, end) in enumerate(outcomes):
                    outcomes[at] = 1 / 3 if abs(p - 1 / 3) < 1e-9 else p, to, float(reward), end
        self.s, self.lastaction = np.argmax(self.initial_state_distrib), None


class OldTaxi(TaxiEnv):
    """Taxi without an action mask in its infos. It starts as it is made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.s, self.lastaction = self.np_random.choice(np.flatnonzero(self.initial_state_distrib)), None

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        return super().reset(seed=seed, options=options)[0], {"prob": 1}

    def step(self, a: Any) -> Any:
        *rest, info = super().step(a)
        return (*rest, {"prob": info["prob"]})


class OldCliffWalking(CliffWalkingEnv):
    """CliffWalking that starts as it is made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.s, self.lastaction = self.start_state_index, None
