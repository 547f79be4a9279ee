import gym

lake = gym.make("FrozenLake-v1", is_slippery=False)
lake.seed(0)


def show(board):
    text = board.render(mode="ansi")
    print(text.replace("\x1b[41m", "[").replace("\x1b[0m", "]").split())


cell = lake.reset()
show(lake)
for move in (1, 1, 2, 1, 2, 2):
    cell, reward, done, info = lake.step(move)
    if move == 2:
        show(lake)
print(int(cell), float(reward), bool(done), len(lake.render("ansi").splitlines()))
lake.close()
