OBS = "observation"
NEXT = "next"
REWARD = "reward"
DONE = "done"
