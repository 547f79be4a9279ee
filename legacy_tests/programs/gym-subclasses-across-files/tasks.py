from base import Room


class DoorRoom(Room):
    def reset(self):
        self.opened = False
        return super().reset()

    def step(self, action):
        if self.x == 1 and not self.opened:
            self.opened = True
            return super(DoorRoom, self).step(0)
        return Room.step(self, action)


class LavaRoom(DoorRoom):
    def reset(self):
        cell = DoorRoom.reset(self)
        self.lava = cell + 2
        return cell

    def step(self, action):
        cell, reward, done, info = DoorRoom.step(self, action)
        if cell == self.lava:
            reward, done = -1.0, True
            info["burnt"] = True
        return cell, reward, done, info
