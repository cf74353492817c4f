"""Spending less on large problems: single precision, and the cores that BLAS may use."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_LARGE = 50_000


def working_type(values: int) -> type[np.floating]:
    """float32 for iterations over many values, where it halves the time and is exact enough."""
    return np.float32 if values > _LARGE else np.float64


@contextmanager
def side_by_side() -> Iterator[Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]]:
    """A `map` on as many threads as BLAS has, so that a run's --jobs limits both."""
    blas = ThreadpoolController().select(user_api="blas")
    threads = max((library["num_threads"] for library in blas.info()), default=1)
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads)
    try:
        with blas.limit(limits=1):
            yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
