import json

from prometheus_client.parser import text_string_to_metric_families

from tests.support import KEY, Server, add_movies, add_ratings, fresh_settings, ok


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_cover_jobs_and_the_models_age_and_quality(trained_client):
    found = metrics(trained_client)
    quality = ok(trained_client.get("/v1/recommender/versions/1"))["evaluation"]
    assert found["matinee_jobs", "training", "succeeded"] == found["matinee_model_version",] == 1
    assert 0 < found["matinee_model_age_seconds",] < 3600
    assert found["matinee_model_quality", "rmse", "model"] == quality["model"]["rmse"]


def test_requests_are_counted_across_processes_and_logged_as_json(tmp_path):
    with (
        fresh_settings("sqlite", tmp_path, log_format="json") as settings,
        Server(settings, "--workers", 2, "--no-worker") as server,
    ):
        add_movies(server.client, ["1"])
        add_ratings(server.client, [("ada", "1", 4)])
        for number in range(40):
            headers = {"Connection": "close", "X-Request-ID": f"trace-{number}"}
            answer = server.client.get("/v1/users/ada/ratings", headers=headers)
            assert answer.headers["x-request-id"] == f"trace-{number}"
        found = metrics(server.client)
    route = "/v1/users/{user_id}/ratings"
    assert found["matinee_requests_total", "GET", route, "200"] == 40
    assert found["matinee_request_seconds_count", "GET", route] == 40
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    [traced] = [line for line in lines if line["request_id"] == "trace-7"]
    assert (traced["route"], traced["status"]) == (route, 200)
    assert KEY not in server.output
