"""The rules for PettingZoo."""
