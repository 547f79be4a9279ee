import contextlib
import operator

from torchrl.envs import TransformedEnv, RewardScaling
from torchrl.envs.libs.gym import GymEnv

with contextlib.redirect_stdout(None):  # The old GymEnv prints a notice.
    env = TransformedEnv(GymEnv("Pendulum-v1"), RewardScaling(1.0, 0.5))
env.set_seed(3)

def policy(td):
    td["action"] = -td["observation"][..., 2:].clamp(-2, 2)
    return td

data = env.rollout(8, policy)
FIELDS = dict(s="observation", r="reward", s2="next_observation")
table = {short: data[key] for short, key in FIELDS.items()}
print({k: round(v.sum().item(), 3) for k, v in table.items()})
ret = 0.0
for step in reversed(data.unbind(0)):
    r, d = operator.itemgetter("reward", "done")(step)
    ret = r.item() + 0.9 * ret * (not d.item())
print(round(ret, 3))
good = data[data["reward"].squeeze(-1) > data["reward"].mean()]
print(len(good), round((good["next_observation"] - good["observation"]).abs().sum().item(), 3))
