"""Rules for torch and numpy."""
