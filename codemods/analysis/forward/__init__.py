"""The forward half of the flow graph: where a value goes."""
