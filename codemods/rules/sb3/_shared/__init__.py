"""What the rules for Stable-Baselines3 share."""
