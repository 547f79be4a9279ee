"""What all shims share: installing, whose code is legacy, its releases, warnings and workers."""
