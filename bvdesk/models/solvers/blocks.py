"""Splitting of array work into blocks of bounded memory."""

from collections.abc import Iterator

BLOCK_ELEMENTS = 1_000_000  # in one temporary array
CACHE_ELEMENTS = 40_000  # in an array that is traversed many times and should stay in the CPU cache


def split_into_blocks(
    item_count: int, item_elements: int, min_length: int = 1, max_elements: int = BLOCK_ELEMENTS
) -> Iterator[slice]:
    """Yield slices of about `max_elements` / `item_elements` items, but at least `min_length`."""
    length = max(min_length, max_elements // max(item_elements, 1))
    return (slice(start, start + length) for start in range(0, item_count, length))
