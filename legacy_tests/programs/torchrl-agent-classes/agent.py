from collections import defaultdict
from keys import DONE, REWARD


class Agent:
    def __init__(self, collector, buffer):
        self.collector, self.buffer = collector, buffer
        self.logs = defaultdict(list)

    def train(self):
        for i, batch in enumerate(self.collector):
            self.observe(batch[batch["mask"].squeeze(-1)])

    def observe(self, steps):
        self.logs["reward"].append(steps[REWARD].sum().item())
        self.logs["done"].append(int(steps.get(DONE).sum()))
        r, d = (steps[k] for k in ("reward", "done"))
        totals = {k: steps[k].float().sum().item() for k in [REWARD, DONE]}
        print(totals, r.shape, d.sum().item())
