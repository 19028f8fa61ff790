"""Every kind of model. A new one is a module with a `Model`, and a line here."""

from ml.artifacts import Artifact
from ml.tabular.anomaly import Anomaly
from ml.tabular.kmeans import Kmeans
from ml.tabular.logistic import Logistic
from ml.tabular.model import Model
from ml.tabular.neural_network import NeuralNetwork
from ml.tabular.pca import Pca
from ml.tabular.regression import Regression
from ml.tabular.svm import Svm

_MODELS: list[type[Model]] = [Anomaly, Regression, Logistic, Svm, NeuralNetwork, Pca, Kmeans]
KINDS = {model.kind: model for model in _MODELS}


def open_model(artifact: Artifact) -> Model:
    return KINDS[artifact.description["kind"]](artifact)
