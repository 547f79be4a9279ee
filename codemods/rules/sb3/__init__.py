"""The rules for Stable-Baselines3 and sb3-contrib."""
