"""Old programs and real releases, migrated and then run."""
