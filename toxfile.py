"""Adds `runner = conda` to tox: the packages under `conda` go into `conda_prefix` before the environment is made."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from tox.plugin import impl
from tox.tox_env.errors import Fail
from tox.tox_env.python.virtual_env.runner import VirtualEnvRunner
from tox.tox_env.register import ToxEnvRegister


class CondaRunner(VirtualEnvRunner):
    @staticmethod
    def id() -> str:
        return "conda"

    def register_config(self) -> None:
        super().register_config()
        self.conf.add_config("conda", of_type=str, default="", desc="conda-forge packages, separated by spaces")
        prefix = self.core["work_dir"] / ".conda" / self.name
        self.conf.add_constant("conda_prefix", desc="where the conda-forge packages go", value=prefix)

    def setup(self) -> None:
        # A cell that can no longer be built must not keep the result of an earlier run.
        if self.conf["commands"] and not getattr(self.options, "no_test", False):
            (self.core["work_dir"] / ".matrix" / f"{self.name}.json").unlink(missing_ok=True)
        prefix, packages = self.conf["conda_prefix"], self.conf["conda"]
        record = prefix / "packages.txt"
        if self.conf["recreate"] or not record.exists() or record.read_text() != packages:
            _create(prefix, packages.split())
            record.write_text(packages)
        super().setup()


def _create(prefix: Path, packages: list[str]) -> None:
    micromamba = shutil.which("micromamba")
    if micromamba is None:
        raise Fail(f"micromamba is not on PATH, and is needed to install {' '.join(packages)}; see docs/matrix.md")
    shutil.rmtree(prefix, ignore_errors=True)
    options = ["--yes", "--quiet", "--no-pyc", "--override-channels", "--channel", "conda-forge"]
    result = subprocess.run(
        [micromamba, "create", *options, "--prefix", prefix, "pip", *packages], capture_output=True, text=True
    )
    if result.returncode:
        raise Fail(f"micromamba could not install {' '.join(packages)}:\n{result.stdout}{result.stderr}")


@impl
def tox_register_tox_env(register: ToxEnvRegister) -> None:
    register.add_run_env(CondaRunner)
