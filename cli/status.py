"""The exit statuses."""

NOTHING_LEFT = 0
WORK_LEFT = 1
FAILED = 2
INTERRUPTED = 130
