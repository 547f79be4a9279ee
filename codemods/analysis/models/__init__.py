"""What the analysis knows of libraries, whose code it never reads."""
