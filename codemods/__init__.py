"""Source in, source out. Never imports or runs the code that it reads."""
