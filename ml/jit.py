"""Numba's decorators with this project's options, typed so that callers are checked."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from ml.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in fast-math except the promise of no NaN or infinity: both carry meaning here.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_NO_ENTRY: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_NO_COUNTING: dict[str, Any] = _NO_ENTRY | {"_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a serial kernel, which any thread may call at any time."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Numba found nowhere to write
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """A part of other kernels, which neither makes nor returns an array.

    It counts no references and has no Python entry, so it compiles sooner and is cheaper to call.
    """
    return cast(Function, numba.njit(**_NO_COUNTING)(function))


def inner(function: Function) -> Function:
    """A part of other kernels, which may make arrays. It too has no Python entry."""
    return cast(Function, numba.njit(**_NO_ENTRY)(function))
