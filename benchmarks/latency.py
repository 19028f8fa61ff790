"""The time that every interactive call and command takes, on a large database.

python -m benchmarks.latency [--ratings 20000000] [--movies 100000] [--database-url URL]

Calls go to a real server, one at a time, each with other ids. `first` follows whatever the calls
before it changed, so it includes bringing the caches up to date.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from benchmarks import servers, serving

_RUNS = 9
_HEAVY = 10_000  # the ratings of the user "heavy"

Call = Callable[[int], tuple[str, Any] | str]  # from a run's number, to "METHOD /path" and a body


def calls(hits: list[str]) -> dict[str, Call]:
    """`hits` are the ids of the most rated movies."""
    visitor = [{"movie_id": movie, "rating": 4} for movie in hits[:20]]

    def pairs(run: int, count: int) -> list[dict[str, Any]]:
        return [{"user_id": 100 * run + 1 + at % 10, "movie_id": 1 + at} for at in range(count)]

    return {
        "a list": lambda n: f"GET /users/{n + 1}/recommendations",
        "a list, with filters and dials": lambda n: (
            f"GET /users/{n + 11}/recommendations?genre=Horror,War&year_min=1990&min_ratings=50"
            "&variety=0.5&discovery=0.5"
        ),
        "a list of 500 at offset 10,000": lambda n: (
            f"GET /users/{n + 21}/recommendations?limit=500&offset=10000"
        ),
        "a visitor's list": lambda n: ("POST /recommendations", {"ratings": visitor[n:]}),
        "a list for five users": lambda n: (
            "POST /recommendations",
            {"user_ids": list(range(30 + 5 * n, 35 + 5 * n))},
        ),
        "similar movies": lambda n: f"GET /movies/{hits[n]}/similar",
        "a chart": lambda n: f"GET /charts/{['popular', 'top_rated', 'trending'][n % 3]}",
        "movies to rate": lambda n: "GET /charts/to_rate",
        "100 predictions": lambda n: ("POST /predictions", {"pairs": pairs(n, 100)}),
        "rate": lambda n: (f"PUT /users/heavy/ratings/{hits[n]}", {"rating": 2}),
        "a list after 10,000 ratings": lambda n: "GET /users/heavy/recommendations",
        "a page of those ratings": lambda n: "GET /users/heavy/ratings",
        "export them": lambda n: "GET /users/heavy/export",
        "100 ratings": lambda n: (
            "POST /ratings",
            {"ratings": [pair | {"rating": 3} for pair in pairs(n, 100)]},
        ),
        "mark as seen": lambda n: f"PUT /users/{n + 1}/marks/seen/{hits[n]}",
        "stats": lambda n: "GET /stats",
        "a page of movies": lambda n: f"GET /movies?year_min={1950 + n}",
        "search titles": lambda n: f"GET /movies?q={['silnt river', 'the la', 's'][n % 3]}",
        "genres": lambda n: "GET /genres",
        "a page of users": lambda n: "GET /users",
        "search users": lambda n: f"GET /users?q={n + 71}",
        "the map": lambda n: f"GET /insights/map?user_id={n + 1}",
        "add a movie": lambda n: (f"PUT /movies/new{n}", {"title": "New", "genres": ["Drama"]}),
        "a list after that": lambda n: f"GET /users/{n + 1}/recommendations",
        "a search after that": lambda n: "GET /movies?q=new",
        "delete a much-rated movie": lambda n: f"DELETE /movies/{hits[-1 - n]}",
        "delete a user": lambda n: f"DELETE /users/{n + 1000}",
        "switch models": lambda n: f"POST /recommender/versions/{1 + n % 2}/activate",
        "a list after a switch": lambda n: f"GET /users/{n + 1}/recommendations",
        "jobs": lambda n: "GET /jobs",
    }


def time_calls(client: httpx2.Client) -> None:
    hits = [
        item["movie"]["id"] for item in client.get("/v1/charts/popular?limit=50").json()["items"]
    ]
    rated = [{"user_id": "heavy", "movie_id": 1 + at, "rating": at % 6} for at in range(_HEAVY)]
    client.post("/v1/ratings", json={"ratings": rated, "skip_unknown_movies": True})
    print("| call | first, ms | median, ms |\n|---|---|---|")
    for name, call in calls(hits).items():
        times = [_milliseconds(client, call(run)) for run in range(_RUNS)]
        print(f"| {name} | {times[0]:.0f} | {median(times):.1f} |", flush=True)


def _milliseconds(client: httpx2.Client, call: tuple[str, Any] | str) -> float:
    line, body = (call, None) if isinstance(call, str) else call
    method, path = line.split(maxsplit=1)
    answer = client.request(method, f"/v1{path}", json=body).raise_for_status()
    return answer.elapsed.total_seconds() * 1000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--ratings", type=int, default=20_000_000, help="0 if it is filled already")
    parser.add_argument("--movies", type=int, default=100_000)
    parser.add_argument("--database-url")
    asked = parser.parse_args()
    with TemporaryDirectory() as home:
        variables = servers.environment(Path(home), asked.database_url)
        if asked.ratings:
            serving.fill(variables, asked.ratings, asked.movies)
            subprocess.run([*servers.MATINEE, "train"], env=variables, check=True)
        for command in ("--help", "recommend 1", "similar 1"):
            print(f"matinee {command}: {servers.measure(command.split(), variables).seconds:.2f} s")
        started = time.perf_counter()
        with servers.running([*servers.MATINEE, "serve"], variables, one_core=False) as client:
            print(f"matinee serve, until ready: {time.perf_counter() - started:.2f} s\n")
            time_calls(client)
            for job in ("recommendations/everyone", "exports", "insights/suspicious-raters"):
                print(f"{job}: {_milliseconds(client, f'POST /{job}?wait=300') / 1000:.1f} s")


if __name__ == "__main__":
    main()
