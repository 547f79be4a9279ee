"""What tensordicts did in earlier releases."""

from typing import Any


def old_chunk(data: Any, chunks: int, dim: int = 0) -> tuple[Any, ...]:
    """Exactly that many parts, of which the last takes the remainder."""
    length = data.batch_size[dim]
    size = length // chunks
    return tuple(data.split([size] * (chunks - 1) + [length - size * (chunks - 1)], dim))
