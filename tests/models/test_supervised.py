import numpy as np
import pytest

from tests.models.calls import accuracy, blobs, fit, line, post, predict, put, table
from tests.support import ok, refusal

CLASSIFIERS = ["logistic", "svm", "neural-network"]


def rings(rows=120, seed=0):
    x = np.random.default_rng(seed).normal(size=(rows, 2))
    return table(x, np.hypot(*x.T) > 1.2)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_metrics_come_from_held_out_rows_beside_a_baseline(api, kind):
    random = np.random.default_rng(0)
    noise = table(random.normal(size=(60, 50)), np.arange(60) % 3 == 0)
    options = {"c": 100} if kind == "svm" else {"l2": 0.01}
    model = fit(api, kind, noise, **options)
    metrics = model["metrics"]
    assert (model["rows"], metrics["training"]["accuracy"]) == (60, 1)
    assert metrics["accuracy"] < 0.75
    assert metrics["baseline"]["accuracy"] == pytest.approx(2 / 3)
    (_, false_alarms), (misses, hits) = metrics["confusion_matrix"]
    assert hits + misses == 20
    assert metrics["f1"] == pytest.approx(2 * hits / (2 * hits + misses + false_alarms))
    assert (metrics["curve"][0]["recall"], metrics["curve"][0]["precision"]) == (1, 1 / 3)


@pytest.mark.parametrize(
    ("kind", "options"), [("logistic", {}), ("svm", {}), ("svm", {"kernel": "linear"})]
)
def test_a_class_with_one_row_does_not_spoil_the_others(api, kind, options):
    x, y = blobs(classes=2, spread=0.5)
    model = fit(api, kind, table([*x, [0, 0, 9]], [*(2 * y), 1]), **options)
    assert np.diagonal(model["metrics"]["confusion_matrix"]).tolist() == [30, 0, 30]


def test_validation_rows_play_no_part_in_scaling_or_fitting(api):
    x, y = line()
    plain = fit(api, "regression", table(x, y), l2=5)
    checked = fit(api, "regression", table(x, y), l2=5, validation=table(x * 50, y))
    assert checked["coefficients"] == plain["coefficients"]
    assert checked["metrics"]["rmse"] > 100 * plain["metrics"]["rmse"]


@pytest.mark.parametrize("kind", ["svm", "neural-network"])
def test_a_curved_boundary_is_learnt_with_default_options(api, kind):
    fit(api, kind, rings())
    assert accuracy(api, kind, rings(seed=1)) > 0.9


def test_dependent_and_constant_columns_are_safe(api):
    x, y = line(noise=0)
    model = fit(api, "regression", table(np.column_stack([x, x[:, 0], [0.1] * len(x)]), y), l2=0)
    assert model["coefficients"] == pytest.approx({"x0": 1, "x1": -3, "x2": 1, "x3": 0})


@pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
def test_divergence_names_the_learning_rate(api, solver):
    answer = put(api, "regression", table(*line()), "wild", solver=solver, learning_rate=30)
    assert "learning_rate 30" in refusal(answer)
    refusal(api.get("/v1/models/regression/wild"), 404)


def test_the_threshold_moves_at_a_fit_or_at_a_prediction(api):
    x, y = blobs(classes=2, spread=3)
    rows = table(x, np.array(["spam", "ham"])[y])
    fit(api, "logistic", rows, positive_label="ham", threshold=0.8)
    for options in [{}, {"threshold": 0.1}]:
        answer = predict(api, "logistic", rows, **options)
        sure = [
            chances["ham"] >= options.get("threshold", 0.8) for chances in answer["probabilities"]
        ]
        assert [label == "ham" for label in answer["predictions"]] == sure
    assert "two classes" in refusal(put(api, "logistic", table(*blobs()), threshold=0.3))


def test_the_kernel_goes_by_shape(api):
    wide = table(np.random.default_rng(0).normal(size=(10, 11)), np.arange(10) % 2)
    assert fit(api, "svm", wide)["options"]["kernel"] == "linear"
    assert fit(api, "svm", table(*blobs()))["options"]["kernel"] == "gaussian"
    assert fit(api, "svm", table(*blobs(50_001, 2)), c=1)["options"]["kernel"] == "linear"


def test_a_fit_that_cannot_finish_says_what_to_use(api):
    long = {"columns": ["x", "y"], "rows": [[row, row % 2] for row in range(100_000)]}
    assert "`linear` kernel" in refusal(put(api, "svm", long, kernel="gaussian"))
    assert "fewer `iterations`" in refusal(put(api, "logistic", long, solver="sgd", iterations=999))
    wide = table(np.eye(40), range(40))
    assert "Lower `degree`" in refusal(put(api, "regression", wide, degree=20))


@pytest.mark.parametrize(
    ("kind", "rows", "options", "verdict"),
    [
        ("logistic", rings(), {}, "high bias"),
        ("svm", rings(), {"sigma": 0.01, "c": 10}, "high variance"),
        ("regression", table(*line(200, noise=2)), {}, "neither"),
    ],
)
def test_a_diagnosis_gives_a_verdict_and_curves(api, kind, rows, options, verdict):
    found = fit(api, kind, rows, diagnose=True, **options)["diagnosis"]
    assert found["verdict"] == verdict
    assert found["advice"]
    assert found["learning_curve"][-1]["rows"] == 0.8 * len(rows["rows"])
    assert len(found["validation_curve"]) >= 4


def test_a_diagnosis_points_at_a_mistyped_row(api):
    x, y = line()
    y[17] += 10
    worst = fit(api, "regression", table(x, y), diagnose=True)["diagnosis"]["worst_rows"][0]
    assert (worst["row"], worst["actual"]) == (18, y[17])


def test_learning_online_follows_new_rows_and_keeps_the_old_version(api):
    x, y = line()
    first = fit(api, "regression", table(x, y), "drift")
    taught = ok(post(api, "regression", table(x, y + 10), "drift", "learn?wait=60"))["result"]
    assert (taught["version"], taught["rows"]) == (2, 120)
    assert taught["intercept"] == pytest.approx(first["intercept"] + 5, abs=1)
    assert taught["last_lesson"]["after"]["rmse"] < taught["last_lesson"]["before"]["rmse"]
    origin = table([[0, 0]])
    for model in (first, taught):
        answer = predict(api, "regression", origin, "drift", version=model["version"])
        assert answer["predictions"] == [pytest.approx(model["intercept"])]


@pytest.mark.parametrize("kind", ["logistic", "neural-network"])
def test_one_odd_row_does_not_undo_a_classifier(api, kind):
    x, y = blobs(90)
    fit(api, kind, table(x, y), l2=1)
    taught = ok(post(api, kind, table(x[:1], y[1:2]), call="learn?wait=60"))["result"]
    assert taught["cost_history"][-1] < taught["cost_history"][0]
    assert accuracy(api, kind, table(x, y)) > 0.95
    assert "no rows" in refusal(post(api, kind, {"rows": []}, call="learn?wait=60"))
    assert "Row 1" in refusal(post(api, kind, table(x[:1], ["new"]), call="learn?wait=60"))


@pytest.mark.parametrize(
    ("kind", "options"), [("neural-network", {}), ("logistic", {"degree": 2}), ("svm", {})]
)
def test_four_rows_are_learnt_and_not_penalised_away(api, kind, options):
    xor = {"columns": ["a", "b", "y"], "rows": [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]}
    fit(api, kind, xor, **options)
    assert predict(api, kind, xor)["predictions"] == [0, 1, 1, 0]


def test_two_points_give_the_line_through_them(api):
    model = fit(api, "regression", {"columns": ["x", "y"], "rows": [[0, 1], [1, 3]]})
    assert (model["intercept"], model["coefficients"]["x"]) == pytest.approx((1, 2))
