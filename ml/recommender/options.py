"""What can be asked of a training."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    """An option left at None is chosen to suit the data."""

    method: Literal["auto", "classic", "content"] = "auto"
    solver: Literal["als", "batch", "minibatch", "sgd", "lbfgs"] | None = None
    factors: int | None = None
    l2: float | None = None
    learning_rate: float | None = None
    iterations: int | None = None
