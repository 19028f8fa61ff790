"""The ratings, grouped by user or by movie and cut into blocks that stay with the workers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.recommender.taste.kernels import group_by, solve_rows, sum_neighbours
from ml.types import Floats, Ints, Longs
from ml.workers import Blocks, Workers, even_cuts

# Solving a row costs about as much as gathering this many of its ratings.
_ROW_COST = 30


@dataclass(frozen=True)
class Beliefs:
    """What is believed of each row of one side."""

    rows: Floats
    variances: Floats
    weights: Floats


@dataclass(frozen=True)
class _Block:
    span: slice
    starts: Longs
    neighbours: Ints
    stars: Floats


@dataclass(frozen=True)
class Grouped:
    """Each row's ratings."""

    counts: Floats
    blocks: Blocks

    @classmethod
    def by(cls, keys: Ints, count: int, neighbours: Ints, stars: Floats, workers: Workers) -> Self:
        starts, order = group_by(keys, count)
        blocks = []
        for first, end in even_cuts(starts + _ROW_COST * np.arange(count + 1), workers.threads):
            own = order[starts[first] : starts[end]]
            offsets = starts[first : end + 1] - starts[first]
            blocks.append(_Block(slice(first, end), offsets, neighbours[own], stars[own]))
        return cls(np.diff(starts).astype(np.float32), workers.hold(blocks))

    def sum(self, table: Floats) -> Floats:
        """For each row, the sum of its neighbours' rows of `table`."""
        return np.concatenate(list(self.blocks.map(_sum, np.ascontiguousarray(table, np.float32))))

    def solve(
        self, own: Beliefs, other: Beliefs, priors: Floats, precision: Floats, exact: bool = False
    ) -> tuple[Floats, Floats, Floats]:
        """Each row fitted to its ratings, its variances, and its expected squared error."""
        parts = self.blocks.map(_solve, own.rows, own.weights, other, priors, precision, exact)
        rows, variances, errors = map(np.concatenate, zip(*parts, strict=True))
        return rows, variances, errors


def _sum(block: _Block, table: Floats) -> Floats:
    sums = np.zeros((len(block.starts) - 1, table.shape[1]), np.float32)
    sum_neighbours(block.starts, block.neighbours, table, sums)
    return sums


def _solve(
    block: _Block,
    start: Floats,
    weights: Floats,
    other: Beliefs,
    priors: Floats,
    precision: Floats,
    exact: bool,
) -> tuple[Floats, Floats, Floats]:
    rows = start[block.span].copy()
    solved = rows, np.empty_like(rows), np.empty(len(rows), np.float32)
    solve_rows(
        block.starts,
        block.neighbours,
        block.stars,
        other.rows,
        other.variances,
        other.weights,
        priors[block.span],
        precision,
        weights[block.span],
        exact,
        *solved,
    )
    return solved
