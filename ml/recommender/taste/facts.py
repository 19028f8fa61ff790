"""Genres, year and a client's own features as columns of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.recommender.data import MovieFacts, Traits
from ml.types import Floats


@dataclass(frozen=True)
class FactColumns:
    """The columns that a model was fitted on, by name, so that later movies get the same."""

    genres: list[str]
    years: list[float]

    @classmethod
    def choose(cls, facts: MovieFacts) -> Self:
        years = facts.years[np.isfinite(facts.years)]
        knots = np.unique(np.quantile(years, np.linspace(0, 1, 8))) if len(years) else years
        return cls(sorted(facts.genres.columns), knots.tolist())

    def table(self, facts: MovieFacts) -> Floats:
        steps = np.eye(len(self.years))
        years = [np.nan_to_num(np.interp(facts.years, self.years, step)) for step in steps]
        return np.column_stack([_dense(facts.genres, self.genres, len(facts)), *years]).astype(
            np.float32
        )


def _dense(traits: Traits, names: list[str], movies: int) -> Floats:
    place = np.full(len(traits.columns), -1)
    for column, name in enumerate(names):
        if name in traits.columns:
            place[traits.columns[name]] = column
    table = np.zeros((movies, len(names) + 1), np.float32)
    table[traits.movie_of, place[traits.column_of]] = traits.values
    return table[:, :-1]
