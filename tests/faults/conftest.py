import os
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.support import free_port


class Postgres:
    """A Postgres server of a test's own, which it may stop, start and starve of disk."""

    def __init__(self, folder):
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := shutil.which("initdb") or (debians and debians[-1])):
            pytest.skip("put Postgres's initdb on the PATH to run this")
        self._programs, self._data = Path(initdb).resolve().parent, Path(folder) / "postgres"
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        port = free_port()
        self._options = f"-h 127.0.0.1 -p {port} -k ''"
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        self._run("pg_ctl", "start", "-o", self._options, "-l", os.devnull)

    def stop(self, mode="immediate", check=True):
        self._run("pg_ctl", "stop", "-m", mode, check=check)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(check=False)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._data, *arguments]
        subprocess.run(command, user=self._user, cwd="/", stdout=subprocess.DEVNULL, check=check)


@pytest.fixture
def open_folder():
    """Unlike `tmp_path`, another user can reach it."""
    folder = Path(mkdtemp())
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def start_postgres():
    return Postgres


@pytest.fixture
def small_disk(open_folder):
    """A file system of 200 MB."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", open_folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("run this as a user who may mount a tmpfs")
    yield open_folder
    subprocess.run(["umount", "--lazy", open_folder], check=True)
