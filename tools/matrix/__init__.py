"""The release matrix: its cells, what each must prove, and the tables made from a run."""
