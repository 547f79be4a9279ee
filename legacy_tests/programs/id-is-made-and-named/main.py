import argparse
import json

from envs import build, limit

SOLVED_AT = {"Taxi-v3": 8, "CliffWalking-v0": -13}

parser = argparse.ArgumentParser()
parser.add_argument("--task", default="Taxi-v3", choices=["Taxi-v3", "CartPole-v1"])
args = parser.parse_args()
with open("job.json") as file:
    job = json.load(file)

for task in (args.task, job["task"]):
    env = build(task)
    env.reset()
    rewards = [env.step(0)[1] for _ in range(job["steps"][task])]
    print(task, env.spec.id, env.spec.id == "Taxi-v3", SOLVED_AT[env.spec.id], limit(task), sum(rewards))
with open(args.task + ".txt") as file:
    print(file.read().split())
