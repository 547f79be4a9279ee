"""Where a real gym is installed, it must still give what was recorded of it."""

import importlib
import json
import runpy
from importlib.machinery import PathFinder
from pathlib import Path

import pytest

pytestmark = [pytest.mark.stack, pytest.mark.filterwarnings("ignore")]

HERE = Path(__file__).parent


@pytest.mark.skipif(not PathFinder.find_spec("gym"), reason="could not import a real gym")
def test_the_recording_is_what_the_real_gym_gives():
    gym = importlib.import_module("gym")
    results = runpy.run_path(str(HERE / "probe.py"))["Probe"](gym).results()
    recording = HERE / f"recorded/{gym.__version__.rpartition('.')[0]}.json"
    assert json.loads(json.dumps(results)) == json.loads(recording.read_text())
