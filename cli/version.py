"""The version of rl-migrate itself."""


def installed_version() -> str:
    from importlib import metadata  # Slow to import, and most runs do not ask.

    try:
        return metadata.version("rl-migrate")
    except metadata.PackageNotFoundError:
        return "unknown"
