"""A fitted taste model, as requests use it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ml.artifacts import Artifact
from ml.recommender.data import History, MovieFacts, Scale, Tallies
from ml.recommender.taste.facts import FactColumns
from ml.recommender.taste.kernels import Tables, predict_ranges, predict_stars, solve_user
from ml.recommender.taste.options import Method
from ml.types import Floats, Ints, Longs

_SHRINKAGE = 5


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
            float(description["reach"]),
            *map(float, description["scale"]),
        )
        # Numba compiles anew for each mix of writable and read-only arrays.
        tables = Tables(*map(_read_only, tables[:5]), *tables[5:])
        scale = Scale(*description["scale"])
        return cls(description["method"], scale, tables, counts)

    @classmethod
    def from_tallies(cls, tallies: Tallies, scale: Scale) -> Self:
        """Shrunk means and no factors: what can be said before any training."""
        counts, width = tallies.ratings, scale.high - scale.low
        plain = tallies.rating_sums[counts > 0] / counts[counts > 0]
        usual = (plain.sum() + 10 * (scale.low + 0.68 * width)) / (len(plain) + 10)
        noise = (width / 5.5) ** 2
        means = (tallies.rating_sums + _SHRINKAGE * usual) / (counts + _SHRINKAGE)
        arrays = (
            means[:, None],
            noise / (counts[:, None] + _SHRINKAGE),
            np.ones(len(counts)),
            np.zeros((len(counts), 1)),
            np.array([[0], [0], [_SHRINKAGE / noise]]),
        )
        numbers = noise, _SHRINKAGE, 1.25, scale.low, scale.high
        tables = Tables(*(_read_only(a.astype(np.float32)) for a in arrays), *map(float, numbers))
        return cls("default", scale, tables, counts.astype(np.int32))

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
        chosen = np.arange(len(self.counts)) if movies is None else movies
        return predict_stars(self.tables, user.row, chosen.astype(np.int32))

    def range(self, user: UserTaste, movies: Ints | Longs) -> tuple[Floats, Floats]:
        """The ends of a range that holds the user's rating four times in five."""
        return predict_ranges(self.tables, *user, movies.astype(np.int32))


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
