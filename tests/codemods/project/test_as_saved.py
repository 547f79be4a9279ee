"""Files as people save them give what the clean ones give, and stay as they were saved."""

import json
import unicodedata
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate

CODE = "# café\nimport gym\n\ndef play():\n    env = gym.make('CartPole-v1')\n    return 'é', env.reset()\n"
CLEAN = {
    "main.py": f"# coding: ENCODING\n{CODE}",
    "book.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": CODE}]}, indent=1, ensure_ascii=False),
    "conf.yaml": "# café\nspec:\n  name: é\n  _target_: torchrl.data.CompositeSpec  # é\n",
    "requirements.txt": "# café\n-r pins/básic list.txt\n",
    "pins/básic list.txt": "GYM[Atari]\t==0.21.0  # é\n",
    "environment.yml": "# café\ndependencies:\n  - pip:\n    - gym==0.21.0\n",
    "pyproject.toml": "# café\n[project]\ndependencies = ['gym==0.21.0']\n[tool.rl-migrate]\nfrom = 'torchrl==0.5'\n",
}


def migrated(folder, encoding="utf-8", newline="\n", rename=str):
    """Gives the texts back as clean ones, if the bytes are what saving them in that way would give."""
    files = {}
    for name, text in CLEAN.items():
        is_refused = (name, encoding) in (("main.py", "utf-16"), ("book.ipynb", "latin-1"))  # by Python and Jupyter
        own = "utf-8" if is_refused else encoding
        file = Path(folder, rename(name))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.replace("ENCODING", own.removesuffix("-sig")).replace("\n", newline).encode(own))
        files[name] = file, own
    report = migrate(folder)
    assert (len(report.changes), report.remaining, report.failures) == (len(CLEAN) - 1, (), ())
    texts = {name: file.read_bytes().decode(own).replace(newline, "\n") for name, (file, own) in files.items()}
    for name, (file, own) in files.items():
        assert file.read_bytes() == texts[name].replace("\n", newline).encode(own)
    return texts | {"main.py": texts["main.py"].partition("\n")[2]}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    assert migrated(tmp_path / "saved", encoding, newline) == migrated(tmp_path / "clean")


def test_capitals_spaces_and_accents_in_paths(tmp_path):
    names = {"main.py": "Mon Jeu.PY", "book.ipynb": "本 (1).IPYNB", "conf.yaml": "conf.YAML"}
    folder = tmp_path / unicodedata.normalize("NFD", "Zoë's [old] work")
    assert migrated(folder, rename=lambda name: names.get(name, name)) == migrated(tmp_path / "clean")
