"""Faults that users have reported against other recommenders, each tried through the API."""

import math
import random

import pytest

from tests.support import add_movies, add_ratings, movie_ids, ok, refusal, train


def listed(client, user, **query):
    return ok(client.get(f"/v1/users/{user}/recommendations", params=query))


def newcomers(client, **body):
    return ok(client.post("/v1/recommendations", json={"ratings": [], **body}))


def horror_among(answer):
    return sum(movie.startswith("h") for movie in movie_ids(answer))


@pytest.fixture(params=["untrained", "auto", "classic", "content"])
def prepare(request):
    """Brings a service to each state that it can serve lists in."""
    method = request.param
    return lambda client: method == "untrained" or train(client, method=method)


def test_rated_movies_never_come_back(client, prepare):
    add_movies(client, [{"id": n, "title": f"Movie {n}", "genres": ["Drama"]} for n in "123456"])
    add_ratings(client, [("A", m, 4) for m in "1234"] + [("B", m, 4) for m in "3456"])
    prepare(client)
    assert sorted(movie_ids(listed(client, "A"))) == ["5", "6"]


def test_a_new_user_needs_no_training_and_dislikes_push_away(trained_client):
    for user, stars in ("fan", 5), ("foe", 0.5):
        add_ratings(trained_client, [(user, f"h{n}", stars) for n in range(5)])
    assert horror_among(listed(trained_client, "fan")) == 10
    assert horror_among(listed(trained_client, "foe")) == 0


@pytest.mark.parametrize("trained", [False, True])
def test_one_vote_does_not_win(client, trained):
    add_movies(client, ["lucky", "proven"])
    add_ratings(client, [("0", "lucky", 5)] + [(str(n), "proven", 4 + n % 2) for n in range(200)])
    if trained:
        train(client)
    assert movie_ids(newcomers(client)) == ["proven", "lucky"]
    assert movie_ids(ok(client.get("/v1/charts/top_rated"))) == ["proven", "lucky"]


def test_opposite_users_get_different_lists_that_say_how_they_were_made(trained_client):
    first, second = listed(trained_client, 0, limit=5), listed(trained_client, 1, limit=5)
    assert (horror_among(first), horror_among(second)) == (5, 0)
    assert first["strategy"] == second["strategy"] == "personal"
    assert newcomers(trained_client)["strategy"] == "popular"


def test_each_group_gets_its_own_movies_and_not_only_the_hits(sqlite_client):
    draw = random.Random(0)
    sizes = {"a": 20, "b": 20, "z": 10}
    shelves = {name: [f"{name}{n}" for n in range(size)] for name, size in sizes.items()}
    add_movies(sqlite_client, [movie for shelf in shelves.values() for movie in shelf])
    ratings = []
    for user in range(100):
        ratings += [(str(user), m, 5) for m in draw.sample(shelves["ab"[user % 2]], 8)]
        ratings += [(str(user), m, draw.choice([3.5, 4])) for m in draw.sample(shelves["z"], 7)]
    add_ratings(sqlite_client, ratings)
    train(sqlite_client)
    for user in range(6):
        letters = [movie[0] for movie in movie_ids(listed(sqlite_client, user))]
        assert letters.count("ab"[user % 2]) >= 6
        assert "ba"[user % 2] not in letters


def test_a_deleted_movie_is_gone_from_every_list(trained_client):
    top = movie_ids(listed(trained_client, 0))[0]
    ok(trained_client.delete(f"/v1/movies/{top}"), 204)
    paths = ["users/0/recommendations", "movies/r1/similar"]
    paths += [f"charts/{name}" for name in ("popular", "top_rated", "trending", "to_rate")]
    for path in paths:
        movies = movie_ids(ok(trained_client.get(f"/v1/{path}?limit=100")))
        assert len(movies) > 20
        assert top not in movies


def test_filters_and_short_histories_do_not_starve_the_list(sqlite_client, prepare):
    genres = [["Western" if n >= 988 else "Drama"] for n in range(1000)]
    add_movies(sqlite_client, [{"id": n, "title": "A", "genres": g} for n, g in enumerate(genres)])
    add_ratings(sqlite_client, [(u, (u + n) % 30, 1 + n) for u in range(1, 30) for n in range(5)])
    add_ratings(sqlite_client, [(0, 0, 5)])
    prepare(sqlite_client)
    westerns = listed(sqlite_client, 0, genre="Western")["items"]
    assert [item["movie"]["genres"] for item in westerns] == [["Western"]] * 10
    assert len(set(movie_ids(listed(sqlite_client, 0, limit=50)))) == 50


def test_someone_who_rated_everything_gets_an_empty_list(trained_client):
    add_ratings(trained_client, [("all", f"{g}{n}", 4) for g in "hr" for n in range(20)])
    for dials in {}, {"variety": 1, "discovery": 1}:
        assert listed(trained_client, "all", **dials)["items"] == []
        assert (
            ok(
                trained_client.post("/v1/recommendations", json={"user_ids": ["all", "0"], **dials})
            )["items"]
            == []
        )


@pytest.mark.parametrize("variety", [0, 0.7])
def test_pages_do_not_repeat(trained_client, variety):
    def page(**query):
        return movie_ids(listed(trained_client, 0, variety=variety, **query))

    assert [m for n in (0, 8, 16) for m in page(limit=8, offset=n)] == page(limit=24)
    shown = []
    for _ in range(3):
        shown += page(limit=8, exclude=shown)
        add_ratings(trained_client, [("0", shown[-1], 1)])
    assert len(set(shown)) == 24


def test_a_movie_does_not_resemble_itself(client):
    add_movies(client, ["C", "A", "B"])
    add_ratings(client, [("u1", "A", 5), ("u1", "B", 5), ("u2", "C", 5)])
    train(client)
    assert movie_ids(ok(client.get("/v1/movies/A/similar"))) == ["B", "C"]


def test_a_movie_added_after_training_has_neighbours_and_is_recommended(trained_client):
    new = [{"id": g[0], "title": g, "year": 1999, "genres": [g]} for g in ("Horror", "Romance")]
    add_movies(trained_client, new)
    neighbours = ok(trained_client.get("/v1/movies/H/similar"))
    assert (neighbours["strategy"], horror_among(neighbours)) == ("content", 10)
    assert movie_ids(listed(trained_client, 0, among=["H", "R"])) == ["H", "R"]
    assert movie_ids(listed(trained_client, 1, among=["H", "R"])) == ["R", "H"]
    assert "H" in movie_ids(listed(trained_client, 0, limit=12))
    assert "nothing" in refusal(trained_client.get("/v1/movies/nothing/similar"), 404)


@pytest.mark.parametrize(
    "ratings",
    [
        [(0, 0, 4)],
        [(n, n, n / 2) for n in range(10)],
        [(user, movie, 3) for user in range(60) for movie in range(user % 3, 10)],
        [(user, 0, 0, 10**9) for user in range(400)],
    ],
    ids=["one rating", "diagonal", "all equal", "one movie at one time"],
)
def test_degenerate_data_gives_finite_numbers(sqlite_client, ratings):
    add_movies(sqlite_client, [str(n) for n in range(11)])
    add_ratings(sqlite_client, ratings)
    ok(sqlite_client.put("/v1/users/idle", json={}))
    assert train(sqlite_client)["live"]
    for user in 0, "idle":
        items = listed(sqlite_client, user)["items"]
        assert items
        assert all(math.isfinite(item["score"] + item["predicted_rating"]) for item in items)
    similar = ok(sqlite_client.get("/v1/movies/0/similar"))["items"]
    assert [math.isfinite(item["score"]) for item in similar] == [True] * 10


def two_rings(users, stars, hits=5):
    """Each user has a stretch of their own group's movies, and every hit."""
    return [
        (f"{'ab'[user % 2]}{user}", movie, given)
        for user in range(users)
        for movie, given in [(f"{'ab'[user % 2]}{(user // 2 + n) % 20}", stars) for n in range(10)]
        + [(f"hit{n}", 4) for n in range(hits)]
    ]


@pytest.mark.parametrize(
    "ratings",
    [two_rings(100, 5), two_rings(20, 5), two_rings(40, 1, hits=0)],
    ids=["movie means are exact", "few users share the hits", "every rating is 1"],
)
def test_spotless_groups_go_live_and_keep_to_their_own(sqlite_client, ratings):
    add_movies(sqlite_client, sorted({movie for _, movie, _ in ratings}))
    add_ratings(sqlite_client, ratings)
    assert train(sqlite_client)["live"]
    assert [movie[0] for movie in movie_ids(listed(sqlite_client, "a0", limit=6))] == ["a"] * 6


def test_among_four_people_stars_decide_lists_and_neighbours(sqlite_client):
    table = {"alice": "55-00", "bob": "5-400", "carol": "0-055", "dave": "00-4-"}
    add_movies(sqlite_client, "01234")
    rows = [(user, movie, mark) for user in table for movie, mark in enumerate(table[user])]
    add_ratings(sqlite_client, [(user, m, int(mark)) for user, m, mark in rows if mark != "-"])
    train(sqlite_client)
    assert movie_ids(listed(sqlite_client, "dave")) == ["4", "2"]
    assert set(movie_ids(ok(sqlite_client.get("/v1/movies/0/similar?limit=2")))) == {"1", "2"}
