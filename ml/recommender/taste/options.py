"""What can be asked of a taste model."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Method: TypeAlias = Literal["default", "classic", "content"]
Solver: TypeAlias = Literal["als", "batch", "minibatch", "sgd", "lbfgs"]


@dataclass(frozen=True)
class TasteOptions:
    """An option left at None is chosen to suit the data."""

    method: Method = "default"
    factors: int | None = None  # default and classic
    iterations: int | None = None  # default and classic
    solver: Solver | None = None  # classic
    l2: float | None = None  # classic and content
    learning_rate: float | None = None  # classic, with batch, minibatch or sgd
