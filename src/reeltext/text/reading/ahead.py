"""Decoding the next frame while this one is read."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterable[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, none of them None, with up to `depth` made early on another thread.

    An error is raised at its place in the order.
    """
    source = iter(items)
    pool = ThreadPoolExecutor(max_workers=1)

    def take() -> Item | None:
        return next(source, None)

    try:
        coming = deque(pool.submit(take) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(take))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
