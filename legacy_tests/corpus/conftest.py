import pytest


@pytest.fixture
def figure(capsys):
    """Prints a measured figure, also when the test passes."""

    def figure(text):
        with capsys.disabled():
            print(f"\n    {text}")

    return figure
