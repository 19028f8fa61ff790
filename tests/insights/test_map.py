import numpy as np
import pytest

from tests.support import add_movies, add_ratings, add_two_tastes, bearer, ok, refusal, train

PATH = "/v1/insights/map"


def points(client, **query):
    return {item["movie"]["id"]: item for item in ok(client.get(PATH, params=query))["items"]}


@pytest.mark.parametrize("method", ["auto", "classic", "content"])
def test_two_tastes_lie_apart_in_groups_named_for_them(sqlite_client, method):
    add_two_tastes(sqlite_client)
    train(sqlite_client, method=method)
    drawn = ok(sqlite_client.get(PATH))
    sides = {(item["movie"]["genres"][0], np.sign(item["x"])) for item in drawn["items"]}
    assert len(sides) == len({side for _, side in sides}) == 2
    assert sum(group["size"] for group in drawn["groups"]) == len(drawn["items"]) == 40
    named = [drawn["groups"][item["group"]]["genres"] for item in drawn["items"]]
    assert np.mean(np.equal(named, [item["movie"]["genres"] for item in drawn["items"]])) >= 0.9
    for group in drawn["groups"]:
        assert group["name"].startswith(f"{group['genres'][0]}: {group['movies'][0]['title']}")


def test_the_map_follows_the_catalogue_and_the_user(trained_client):
    client, before = trained_client, points(trained_client)
    ok(client.delete("/v1/movies/h0"), 204)
    ok(client.patch("/v1/movies/h1", json={"available": False}))
    add_movies(client, [{"id": "new", "title": "New", "genres": ["Horror"]}])
    assert points(client) == {id: item for id, item in before.items() if id not in ("h0", "h1")}

    add_ratings(client, [("ada", "r3", 4.5)])
    chosen = points(client, limit=0, user_id="ada", include="new,h2")
    assert {id: item["rating"] for id, item in chosen.items()} == {
        "new": None,
        "h2": None,
        "r3": 4.5,
    }
    token = ok(client.post("/v1/users/0/tokens"), 201)["token"]
    refusal(client.get(PATH, params={"user_id": "ada"}, headers=bearer(token)), 403)
    ok(client.delete("/v1/users/ada"), 204)
    refusal(client.get(PATH, params={"user_id": "ada"}), 404)
    refusal(client.get(PATH, params={"include": "h0"}), 404)


def test_the_map_is_empty_without_a_model(sqlite_client):
    add_two_tastes(sqlite_client)
    drawn = ok(sqlite_client.get(PATH, params={"user_id": "0", "include": "h1"}))
    assert (drawn["model_version"], drawn["items"], drawn["groups"]) == (None, [], [])
