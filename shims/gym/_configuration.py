"""The first releases of gym put a handler on the root logger, for their own messages. The shim logs none there."""


def logger_setup(_: object = None) -> None:
    pass


def undo_logger_setup() -> None:
    pass
