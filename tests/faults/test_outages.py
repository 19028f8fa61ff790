import os
import random
import signal
import time
from contextlib import nullcontext, suppress

import pytest

from tests.faults.traffic import Traffic, assert_all_stored
from tests.support import DATABASES, Server, add_movies, eventually, fresh_settings, ok, refusal

pytestmark = pytest.mark.long

MOVIES = [str(number) for number in range(30)]


def more_writes(traffic, count=50):
    before = len(traffic.acknowledged)
    eventually(lambda: len(traffic.acknowledged) > before + count)


def test_fifty_kills_lose_no_acknowledged_rating(settings):
    acknowledged, draw = {}, random.Random(0)
    for _ in range(50):
        with Server(settings, "--no-worker") as server:
            add_movies(server.client, MOVIES)
            with Traffic(server.url, MOVIES) as traffic:
                more_writes(traffic, 5)
                time.sleep(draw.uniform(0, 0.3))
                server.process.send_signal(signal.SIGKILL)
        acknowledged |= traffic.acknowledged
        assert set(traffic.statuses) <= {200, "no answer"}
    with Server(settings, "--no-worker") as server:
        assert_all_stored(server.client, acknowledged)
        counted = sum(m["rating_count"] for m in ok(server.client.get("/v1/movies"))["items"])
        users = ok(server.client.get("/v1/users?limit=1000"))["items"]
        totals = [ok(server.client.get(f"/v1/users/{u['id']}/ratings"))["total"] for u in users]
        assert counted == sum(totals)


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_serving_outlives_a_restart_of_postgres(start_postgres, open_folder, tmp_path, mode):
    with (
        start_postgres(open_folder) as postgres,
        fresh_settings("sqlite", tmp_path, database_url=postgres.url) as settings,
        Server(settings) as server,
    ):
        add_movies(server.client, MOVIES)
        with Traffic(server.url, MOVIES) as traffic:
            more_writes(traffic)
            postgres.stop(mode)
            assert "database is unavailable" in refusal(server.client.get("/readyz"), 503)
            ok(server.client.get("/healthz"))
            time.sleep(3)
            postgres.start()
            more_writes(traffic)
        assert set(traffic.statuses) == {200, 503}
        assert server.is_ready()
        assert_all_stored(server.client, traffic.acknowledged)
        assert ok(server.client.post("/v1/trainings?wait=300"))["status"] == "succeeded"


@pytest.mark.parametrize("kind", DATABASES)
def test_a_full_disk_refuses_writes_until_there_is_room(start_postgres, small_disk, tmp_path, kind):
    filler = small_disk / "filler"
    with (
        start_postgres(small_disk) if kind == "postgres" else nullcontext() as postgres,
        fresh_settings(
            "sqlite",
            tmp_path,
            database_url=postgres.url if postgres else f"sqlite:///{small_disk}/m",
        ) as settings,
        Server(settings) as server,
    ):
        add_movies(server.client, MOVIES)
        with Traffic(server.url, MOVIES) as traffic:
            more_writes(traffic)
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(4096))
            batch = [{"id": f"m{n}", "title": os.urandom(200).hex()} for n in range(10_000)]
            assert "unavailable" in refusal(
                server.client.put("/v1/movies", json={"movies": batch}), 503
            )
            time.sleep(2)
            filler.unlink()
            more_writes(traffic)
        assert set(traffic.statuses) <= {200, 503}
        assert ok(server.client.get("/v1/stats"))["movies"] == len(MOVIES)
        assert_all_stored(server.client, traffic.acknowledged)
        assert ok(server.client.post("/v1/trainings?wait=300"))["status"] == "succeeded"
