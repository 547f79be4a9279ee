"""`gym.vector`."""
