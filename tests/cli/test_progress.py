import threading

from rl_migrate.cli import progress


def test_no_bar_without_a_terminal(make_stream, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    with progress.progress_bar(make_stream()) as update:
        assert update is None


def test_no_bar_on_short_work(make_stream, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", float("inf"))
    stream = make_stream(terminal=True)
    with progress.progress_bar(stream) as update:
        update(1, 2)
    assert stream.file.text == ""


def test_long_work_shows_a_bar_without_a_thread(make_stream, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", 0)
    stream, threads = make_stream(terminal=True), threading.active_count()
    with progress.progress_bar(stream) as update:
        update(1, 4)
        assert "25%" in stream.file.text
        assert threading.active_count() == threads


def test_a_unit_shows_the_count(make_stream, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", 0)
    stream = make_stream(terminal=True)
    with progress.progress_bar(stream, "steps") as update:
        update(1500, 3000)
        assert "1,500 steps" in stream.file.text
