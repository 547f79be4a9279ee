"""`python -m rl_migrate.cli`, for when the scripts folder is not on the PATH."""

from rl_migrate.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
