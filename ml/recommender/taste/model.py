"""A fitted taste model, as requests use it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ml.artifacts import Artifact
from ml.recommender.data import History, MovieFacts, Scale
from ml.recommender.taste.facts import FactColumns
from ml.recommender.taste.kernels import Tables, solve_user
from ml.recommender.taste.options import Method
from ml.types import Floats, Ints, Longs


class UserTaste(NamedTuple):
    row: Floats  # [bias, θ...]
    variances: Floats
    weight: float  # one over the variance of their ratings around the model

    @property
    def bias(self) -> float:
        return float(self.row[0])

    @property
    def theta(self) -> Floats:
        return self.row[1:]


@dataclass(frozen=True)
class Taste:
    method: Method
    scale: Scale
    tables: Tables
    counts: Ints  # the ratings that each movie had in training
    reach: float  # the 80% range, in standard deviations each way

    @classmethod
    def load(cls, artifact: Artifact, facts: MovieFacts) -> Self:
        """Open a model for today's catalogue. A movie that had no ratings goes by its facts."""
        description, arrays = artifact.description, artifact.arrays

        def extended(name: str, filler: Floats | int) -> np.ndarray:
            array = arrays[name]
            missing = len(facts) - len(array)
            if missing <= 0:
                return array
            return np.concatenate(
                [array, np.full((missing, *array.shape[1:]), filler, array.dtype)]
            )

        counts, rows = extended("counts", 0), extended("rows", 0)
        unrated = np.flatnonzero(counts[: len(facts)] == 0)
        known = FactColumns(**description["facts"]).table(facts)[unrated]
        guesses = arrays["unrated_row"] + known @ arrays["fact_effects"]
        if not np.allclose(guesses, rows[unrated], atol=1e-5):
            rows = rows.copy()  # otherwise every process shares the stored array
            rows[unrated] = guesses
        tables = Tables(
            rows,
            extended("variances", arrays["unrated_variances"]),
            extended("weights", 1),
            extended("hints", 0),
            arrays["prior"],
            float(description["noise"]),
            float(description["noise_evidence"]),
        )
        # Numba compiles anew for each mix of writable and read-only arrays.
        tables = Tables(*map(_read_only, tables[:5]), *tables[5:])
        scale = Scale(*description["scale"])
        return cls(description["method"], scale, tables, counts, description["reach"])

    @property
    def means(self) -> Floats:
        return self.tables.rows[:, 0]

    @property
    def vectors(self) -> Floats:
        return self.tables.rows[:, 1:]

    def solve(self, history: History) -> UserTaste:
        """The bias and θ that fit these ratings. Both are zero for someone who has none."""
        return UserTaste(*solve_user(self.tables, history.movies, history.stars))

    def predict(self, user: UserTaste, movies: Ints | Longs | None = None) -> Floats:
        """mean + bias + θ·x, clipped to the scale, for these movies or for all."""
        rows = self.tables.rows if movies is None else self.tables.rows[movies]
        stars: Floats = rows @ _with_one(user.row)
        stars += user.row[0]
        return self._clip(stars)

    def range(self, user: UserTaste, movies: Ints | Longs) -> tuple[Floats, Floats]:
        """The ends of a range that holds the user's rating four times in five."""
        rows, variances = self.tables.rows[movies], self.tables.variances[movies]
        variance = (
            1 / (user.weight * self.tables.weights[movies])
            + user.variances[0]
            + variances @ _with_one(user.row**2 + user.variances)
            + rows[:, 1:] ** 2 @ user.variances[1:]
        )
        stars, reach = self.predict(user, movies), self.reach * np.sqrt(variance)
        return self._clip(stars - reach), self._clip(stars + reach)

    def _clip(self, stars: Floats) -> Floats:
        return stars.clip(self.scale.low, self.scale.high, out=stars)


def _with_one(row: Floats) -> Floats:
    """A user's row as it multiplies a movie's: the mean counts once."""
    row = row.copy()
    row[0] = 1
    return row


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
