from agent import Agent
from factory import make_buffer, make_collector

agent = Agent(make_collector({"frames": 12}), make_buffer(100))
agent.train()
print(dict(agent.logs))
