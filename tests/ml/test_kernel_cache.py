import importlib
import os
import sys

import pytest

from ml import kernel_cache

SOURCES = {
    "scaling": "from ml.jit import kernel\n@kernel\ndef scale(x):\n    return 2 * x\n",
    "caller": "from ml.jit import kernel\nfrom ml.scaling import scale\n"
    "@kernel\ndef call(x):\n    return scale(x)\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import a kernel as a new process would. Gives its answer, and whether it came from disk."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr("ml.__path__", [*sys.modules["ml"].__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run():
        try:
            call = importlib.import_module("ml.caller").call
            return call(1), bool(call.stats.cache_hits)
        finally:
            kernel_cache._folder.cache_clear()
            for name in SOURCES:
                del sys.modules[f"ml.{name}"]

    return run


def test_a_kernel_is_kept_until_a_helper_in_another_file_changes(run, tmp_path):
    assert [run(), run()] == [(2, False), (2, True)]
    (tmp_path / "scaling.py").write_text(SOURCES["scaling"].replace("2 *", "3 *"))
    assert run() == (3, False)


def test_a_damaged_cache_is_replaced(run, tmp_path):
    run()
    for path in tmp_path.glob("cache/kernels/*/*"):
        path.write_bytes(path.read_bytes()[:-100])
    assert [run(), run()] == [(2, False), (2, True)]


def test_a_cache_that_cannot_be_written_costs_only_time(run, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert [run(), run()] == [(2, False), (2, False)]


def test_kernels_that_have_long_gone_unused_are_deleted(run, tmp_path):
    old = tmp_path / "cache/kernels/old"
    old.mkdir(parents=True)
    os.utime(old, (0, 0))
    run()
    assert not old.exists()
