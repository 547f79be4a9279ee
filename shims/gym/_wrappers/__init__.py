"""`gym.wrappers`. Each takes a step of four values or of five, and gives the same."""
