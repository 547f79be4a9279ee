"""The one reader of dependency files, for the codemods and the shims. Internal: see `docs/versions.md`."""
