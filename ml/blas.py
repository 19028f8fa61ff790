"""Keep BLAS on one thread. On small matrices or a busy machine its threads only spin."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's and jobs overlap, so the last to leave lifts it."""
    global _holders
    import scipy.linalg  # noqa: F401 - it brings a BLAS of its own, which must be limited too

    with _lock:
        if not _holders:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
