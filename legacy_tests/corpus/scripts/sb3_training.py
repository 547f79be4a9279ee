"""Trains PPO on CartPole with SB3. Prints where that is, the weights before and after, and the returns."""

import json

import stable_baselines3

model = stable_baselines3.PPO("MlpPolicy", "CartPole-v1", n_steps=256, n_epochs=2, seed=0, device="cpu")
before = model.policy.action_net.weight.tolist()
model.learn(1024)
after, returns = model.policy.action_net.weight.tolist(), [episode["r"] for episode in model.ep_info_buffer]
print(json.dumps({"file": stable_baselines3.__file__, "before": before, "after": after, "log": returns}))
