"""Compiled kernels on disk.

Numba's own cache misses an edit to a helper in another file, and fails on a damaged file. Here a
kernel is filed under a hash of every source file that its module imports from this project, and
any trouble with the disk only costs a compilation.
"""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_IMPORT = re.compile(rb"^from ((?:ml|app)\b[\w.]*) import (\w*)", re.MULTILINE)
_UNUSED_SECONDS = 30 * 86_400
_DIGEST_BYTES = 32


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file: Any = _Files(_folder(function.__module__), function.__qualname__)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


class _Files:
    """One file for each signature of a kernel: a checksum, then what Numba asked to keep."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load(self, key: object) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self._folder)
        digest, body = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return pickle.loads(body) if hashlib.sha256(body).digest() == digest else None

    def save(self, key: object, data: object) -> None:
        body = dumps(data)
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / uuid.uuid4().hex
        draft.write_bytes(hashlib.sha256(body).digest() + body)
        draft.replace(self._path(key))
        for other in self._folder.parent.iterdir():
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"


@cache
def _folder(module: str) -> Path:
    digest = hashlib.sha256(f"{sys.version} {numba.__version__}".encode())
    names = [module]
    for name in names:  # the list grows as imports are found
        if path := getattr(sys.modules.get(name), "__file__", None):
            source = Path(path).read_bytes()
            digest.update(source)
            for package, member in _IMPORT.findall(source):
                found = package.decode(), f"{package.decode()}.{member.decode()}"
                names += [new for new in found if new not in names]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("matinee")
    return Path(root, "kernels", f"{module}-{digest.hexdigest()[:16]}")
