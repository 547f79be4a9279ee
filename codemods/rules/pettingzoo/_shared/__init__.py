"""What the rules for PettingZoo share."""
