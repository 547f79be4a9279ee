"""Reserved for the commands that run a user's program. It exports nothing."""
