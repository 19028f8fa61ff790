import polars as pl
import pytest

from tests.support import fresh_settings, serving


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """One service for a module's tests, where storage plays no part."""
    home = tmp_path_factory.mktemp("home")
    with fresh_settings("sqlite", home) as settings, serving(settings) as client:
        yield client


@pytest.fixture(scope="session")
def course(reference_data):
    def read(name):
        [path] = (reference_data / "course").glob(f"{name}.csv*")
        frame = pl.read_csv(path, infer_schema_length=None)
        return {"columns": frame.columns, "rows": frame.rows()}

    return read
