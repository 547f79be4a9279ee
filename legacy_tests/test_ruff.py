"""rl-migrate and `ruff check --select F --fix` can be hooks of one project."""

from legacy_tests.linting import round_trip
from legacy_tests.program import all_programs
from rl_migrate.cli.main import main


def test_programs_settle_after_one_round_with_no_new_error(tmp_path, monkeypatch):
    copies = {program.copy_into(tmp_path / program.name): program.flags for program in all_programs()}

    def migrate():
        for copy, flags in copies.items():
            monkeypatch.chdir(copy)
            assert main(["--jobs", "1", *flags, "."]) in (0, 1)

    assert round_trip(tmp_path, migrate) == ([], [])
