"""The recorded files, a zip for each release."""

import os
import zipfile
from pathlib import Path

from packaging.version import Version

FOLDER = Path(os.environ.get("RL_MIGRATE_RECORDINGS") or Path(__file__).parent / "files")
RELEASES = sorted((each.stem for each in FOLDER.glob("*.zip")), key=Version)


def names_in(release):
    """Without what cannot be read by itself, such as the dumps that the release failed to finish."""
    with zipfile.ZipFile(FOLDER / f"{release}.zip") as archive:
        paths = archive.namelist()
    names = {path.partition("/")[0] for path in paths} - {"expected.pt", "memmap_tensors.pt"}
    return sorted(name for name in names if not name.startswith("dump") or f"{name}/buffer_metadata.json" in paths)


def unpack(release, folder):
    with zipfile.ZipFile(FOLDER / f"{release}.zip") as archive:
        archive.extractall(folder / release)
    return folder / release


def snapshot(path):
    files = [path] if path.is_file() else sorted(each for each in path.rglob("*") if each.is_file())
    return {str(each.relative_to(path)): each.read_bytes() for each in files}
