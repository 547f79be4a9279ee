"""Changed defaults and meanings: code that still runs, and computes something else."""
