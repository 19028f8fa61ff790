"""The numbers that Andrew Ng's Machine Learning course gives for its exercises."""

import math

import numpy as np
import pytest

from tests.models.calls import accuracy, fit, predict
from tests.support import ok


def test_batch_descent_on_one_variable(api, course):
    options = {"solver": "batch", "learning_rate": 0.01, "iterations": 1500, "standardize": False}
    model = fit(api, "regression", course("ex1data1"), target="profit", **options)
    assert model["intercept"] == pytest.approx(-3.6303, abs=5e-5)
    assert model["coefficients"] == pytest.approx({"population": 1.1664}, abs=5e-5)
    assert model["cost_history"][0] == pytest.approx(32.07, abs=5e-3)
    assert len(model["cost_history"]) == 1501


def test_normal_equation(api, course):
    model = fit(api, "regression", course("ex1data2"), target="price", solver="normal")
    assert model["intercept"] == pytest.approx(89597.91, abs=5e-3)
    assert model["coefficients"] == pytest.approx(
        {"area": 139.2107, "bedrooms": -8738.019}, rel=1e-6
    )
    answer = predict(api, "regression", {"rows": [{"bedrooms": 3, "area": 1650}]})
    assert answer["predictions"] == pytest.approx([293081.46], abs=5e-3)


@pytest.mark.parametrize("standardize", [True, False])
def test_logistic_regression(api, course, standardize):
    model = fit(api, "logistic", course("ex2data1"), l2=0, standardize=standardize)
    assert model["intercept"] == pytest.approx(-25.161, abs=5e-4)
    assert model["coefficients"] == pytest.approx({"exam1": 0.206, "exam2": 0.201}, abs=5e-4)
    assert model["cost_history"][-1] == pytest.approx(0.203, abs=5e-4)
    answer = predict(api, "logistic", {"rows": [{"exam1": 45, "exam2": 85}]})
    assert answer["probabilities"][0]["1"] == pytest.approx(0.776, abs=5e-4)
    assert accuracy(api, "logistic", course("ex2data1")) == 0.89


def test_regularised_logistic_regression(api, course):
    model = fit(api, "logistic", course("ex2data2"), degree=6, l2=1, standardize=False)
    assert len(model["coefficients"]) == 27
    assert accuracy(api, "logistic", course("ex2data2")) == pytest.approx(0.831, abs=5e-4)
    assert model["metrics"]["training"]["accuracy"] == pytest.approx(0.831, abs=5e-4)


def test_polynomial_regression(api, course):
    train, test = course("ex5data1-train"), course("ex5data1-test")
    model = fit(api, "regression", train, degree=8, l2=3, validation=test)
    assert model["metrics"]["cost"] == pytest.approx(3.57, abs=5e-3)


@pytest.mark.parametrize(("degree", "verdict"), [(1, "high bias"), (8, "high variance")])
def test_bias_and_variance(api, course, degree, verdict):
    options = {"degree": degree, "l2": 0, "validation": course("ex5data1-validation")}
    model = fit(api, "regression", course("ex5data1-train"), diagnose=True, **options)
    assert model["diagnosis"]["verdict"] == verdict


def test_gaussian_kernel(api, course):
    train, validation = course("ex6data3-train"), course("ex6data3-validation")
    options = {"kernel": "gaussian", "standardize": False, "validation": validation}
    assert fit(api, "svm", train, c=1, sigma=0.1, **options)["metrics"]["accuracy"] == 0.965
    assert accuracy(api, "svm", validation) == 0.965
    assert fit(api, "svm", train, **options)["metrics"]["accuracy"] >= 0.955


def test_spam(api, reference_data):
    folder = reference_data / "course"
    files = {
        "file": ("train.csv.gz", (folder / "spamTrain.csv.gz").read_bytes()),
        "validation": ("test.csv.gz", (folder / "spamTest.csv.gz").read_bytes()),
    }
    options = {"kernel": "linear", "c": "0.1", "standardize": "false"}
    job = ok(api.put("/v1/models/svm/spam?wait=120", files=files, data=options))
    assert job["result"]["metrics"]["rows"] == 1000
    assert job["result"]["metrics"]["accuracy"] >= 0.985


def test_principal_components(api, course):
    model = fit(api, "pca", course("ex7data1"), components=1)
    assert np.abs(model["components"]).tolist() == [pytest.approx([0.7071, 0.7071], abs=5e-5)]


@pytest.mark.parametrize("options", [{"k": 3}, {}])
def test_kmeans(api, course, options):
    centroids = sorted(fit(api, "kmeans", course("ex7data2"), **options)["centroids"])
    assert np.round(centroids, 3).tolist() == [[1.954, 5.026], [3.044, 1.015], [6.034, 3.001]]


@pytest.mark.parametrize(
    ("name", "epsilon", "f1", "best_f1", "flagged"),
    [("ex8data1", 8.99e-5, 0.875, 0.875, 6), ("ex8data2", 1.377229e-18, 0.615, 0.75, 117)],
)
def test_anomaly_detection(api, course, name, epsilon, f1, best_f1, flagged):
    train, validation = course(f"{name}-train"), course(f"{name}-validation")
    options = {"covariance": "independent", "target": "anomalous", "validation": validation}
    model = fit(api, "anomaly", train, epsilon=epsilon, **options)
    assert model["metrics"]["f1"] == pytest.approx(f1, abs=5e-4)
    assert model["log_epsilon"] == pytest.approx(math.log(epsilon))
    assert sum(predict(api, "anomaly", train)["predictions"]) == flagged
    assert fit(api, "anomaly", train, **options)["metrics"]["f1"] == pytest.approx(best_f1)
