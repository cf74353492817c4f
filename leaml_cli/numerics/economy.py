"""Fitting the precision and the number of threads to the size of a problem."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import optimize
from threadpoolctl import ThreadpoolController

from leaml_cli.arrays import Array

_LARGE = 50_000


def working_type(values: int) -> type[np.floating]:
    """float32 for iterations over many values, where it halves the time and is exact enough."""
    return np.float32 if values > _LARGE else np.float64


def thread_pools() -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return _thread_pools(len(sys.modules))


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def side_by_side() -> Iterator[Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]]:
    """A `map` on as many threads as BLAS has, so that a run's --jobs limits both."""
    blas = thread_pools().select(user_api="blas")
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


def minimise(
    loss: Callable[[Array], Any], start: Array, threaded: bool = False, **options: float
) -> Any:
    """SciPy's L-BFGS, for a loss that also gives its gradient.

    NumPy and SciPy each bring a BLAS. On small products their waiting threads take turns to block
    each other, and one thread is several times faster than two.
    """
    with thread_pools().limit(limits=None if threaded else 1, user_api="blas"):
        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
