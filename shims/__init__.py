"""Reserved for the old APIs on today's libraries, at run time. It exports nothing."""
