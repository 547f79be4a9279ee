"""What changed in which release of the libraries that RL code stands on."""
