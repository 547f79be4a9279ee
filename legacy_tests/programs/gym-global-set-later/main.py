import runtime
from evaluation import evaluate

runtime.setup("MountainCar-v0", seed=17)
for push in (0, 2):
    print(push, evaluate(lambda state: push))
print("pump", evaluate(lambda state: 2 if state[1] >= 0 else 0))
runtime.WORLD.close()
