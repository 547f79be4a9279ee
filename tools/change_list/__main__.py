"""Writes docs/torchrl-changes.md from the catalogue's rows."""

import argparse
from pathlib import Path

from tools.change_list import usage
from tools.change_list.page import PAGE, page


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.change_list", description=__doc__)
    parser.add_argument(
        "projects", nargs="*", type=Path, metavar="PROJECT", help="first rank the rows by these projects"
    )
    if projects := parser.parse_args().projects:
        usage.count(projects)
    PAGE.write_bytes(page().encode())


if __name__ == "__main__":
    main()
