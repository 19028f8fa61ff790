"""Numba's decorators with this project's options, typed so that callers are checked."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in fast-math except the promise of no NaN or infinity: both carry meaning here.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
}


def kernel(function: Function) -> Function:
    """Compile a serial kernel, which any thread may call at any time."""
    return cast(Function, numba.njit(**_OPTIONS)(function))
