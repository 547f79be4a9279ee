from tasks import DoorRoom, LavaRoom

for cls, plan in [(DoorRoom, [1, 1, 1, 1, 1, 1]), (LavaRoom, [1, 1, 1]), (LavaRoom, [0] * 9)]:
    room = cls()
    trace = [room.reset()]
    for action in plan:
        cell, reward, done, info = room.step(action)
        trace.append(cell)
        if done:
            break
    print(cls.__name__, trace, reward, bool(done), sorted(info))
