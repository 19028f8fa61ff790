"""A model fitted to today's catalogue: the arrays that every kind of list is made from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.recommender import scoring
from ml.recommender.content import Content
from ml.recommender.data import History, MovieFacts
from ml.recommender.links import Interest
from ml.recommender.model import Model
from ml.recommender.popularity import Popularity
from ml.recommender.scoring import LIKENESS, POPULARITY, STARS, Person, Tables
from ml.recommender.taste import Taste, UserTaste
from ml.types import Bools, Floats, Ints

_DISCOVERY = 2.5  # the weight that full discovery takes off popularity
_NAMED_GENRE = 12.0  # what a named genre adds to the score of a movie that has no other
_UNSEEN = 0.5  # added to each count, so that its logarithm is finite


@dataclass(frozen=True)
class Scorer:
    taste: Taste
    interest: Interest
    popularity: Popularity
    content: Content
    tables: Tables

    @classmethod
    def open(cls, model: Model, facts: MovieFacts) -> Self:
        taste = Taste.load(model.taste, facts)
        return cls.of(taste, model.interest, model.popularity, model.weights, facts)

    @classmethod
    def of(
        cls,
        taste: Taste,
        interest: Interest,
        popularity: Popularity,
        weights: Floats,
        facts: MovieFacts,
    ) -> Self:
        size = len(facts)
        interest = Interest(*(links.covering(size) for links in interest))
        popularity = popularity.covering(size)
        watched = popularity.watched[:size]
        content = Content.of(facts, _newest_year(facts.years, watched))
        shares = (watched + 0.01) / (watched + 0.01).sum()
        vectors = taste.vectors[:size]
        standing = np.vstack(
            [
                taste.means[:size],
                np.log(popularity.counts[:, :size] + _UNSEEN),
                np.sqrt(np.einsum("ij,ij->i", vectors, vectors)),
                content.lengths,
            ],
            dtype=np.float32,
        )
        tables = Tables(
            interest.long_term,
            interest.next_up,
            content.as_links(),
            (shares @ content.table).astype(np.float32),
            taste.tables.rows,
            standing,
            weights,
            popularity.clock,
            float(taste.scale.low),
            float(taste.scale.high - taste.scale.low),
        )
        return cls(taste, interest, popularity, content, tables)

    def __len__(self) -> int:
        return len(self.content.lengths)

    @property
    def by_stars(self) -> bool:
        """Whether this is a textbook model, whose lists go by predicted rating."""
        return self.taste.method != "auto"

    def read(
        self, history: History, discovery: float = 0.0, genres: Collection[str] = ()
    ) -> tuple[UserTaste, Person]:
        user = self.taste.solve(history)
        person = scoring.read(self.tables, history.movies, history.stars, history.times, user.row)
        if discovery or genres:
            weights = person.weights
            # A point of score is worth less where stars are the only signal.
            unit = weights[STARS] * self.tables.width / 20 if self.by_stars else 1
            weights[POPULARITY] -= discovery * _DISCOVERY * unit
            weights[LIKENESS] = max(weights[LIKENESS], 1e-3 * bool(genres))
            for column in self.content.genre_columns(genres):
                person.profile[column] += _NAMED_GENRE * unit / weights[LIKENESS]
        return user, person

    def rank(
        self, person: Person, history: History, allowed: Bools, count: int
    ) -> tuple[Ints, Floats]:
        left_out = history.movies
        if len(history.dismissed):
            left_out = np.concatenate([left_out, history.dismissed])
        return scoring.rank(self.tables, person, allowed, left_out, count)


def _newest_year(years: Floats, watched: Floats) -> float:
    """The present as the catalogue knows it, whatever a few mistyped years may say."""
    known = years[~np.isnan(years)]
    seen = years[~np.isnan(years) & (watched > 0)]
    years = seen if len(seen) else known
    return float(np.quantile(years, 0.998, method="nearest")) if len(years) else 0.0
