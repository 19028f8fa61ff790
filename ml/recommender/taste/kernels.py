"""The compiled loops.

Users and movies are treated alike. Each is a row [offset, vector...], where the offset is a user's
bias or a movie's mean, and its neighbours are the rows of the other side that it shares a rating
with. The kernels live in one file because Numba's cache misses edits to other files.
"""

from typing import NamedTuple

import numpy as np

from ml.jit import kernel
from ml.types import Floats, Ints, Longs

# Few enough neighbours at a time that they stay in the first cache, and BLAS on one thread.
_GATHERED = 128
_RELAXATIONS = 3


class Tables(NamedTuple):
    """All that it takes to solve a user and to predict their stars."""

    rows: Floats  # each movie's [mean, x...]
    variances: Floats  # how unsure each entry of `rows` is
    weights: Floats  # how closely each movie's ratings follow the model, against the usual
    hints: Floats  # what having rated each movie says of a user's [bias, θ...]
    prior: Floats  # three rows: a user's usual [bias, θ...], its slope by log count, its precision
    noise: float  # the variance of a usual user's ratings around the model
    noise_evidence: float  # how many ratings that belief is worth
    reach: float  # the 80% range, in standard deviations each way
    lowest: float
    highest: float


@kernel
def group_by(keys: Ints, count: int) -> tuple[Longs, Ints]:
    """A stable counting sort: the places of key k are `order[starts[k] : starts[k + 1]]`."""
    starts = np.zeros(count + 2, np.int64)
    for key in keys:
        starts[key + 2] += 1
    for key in range(count):
        starts[key + 2] += starts[key + 1]
    order = np.empty(len(keys), np.int32)
    for place in range(len(keys)):
        order[starts[keys[place] + 1]] = place
        starts[keys[place] + 1] += 1
    return starts[:-1], order


@kernel
def sum_neighbours(starts: Longs, neighbours: Ints, table: Floats, sums: Floats) -> None:
    """Add to each row of `sums` its neighbours' rows of `table`."""
    for row in range(len(sums)):
        for place in range(starts[row], starts[row + 1]):
            neighbour = neighbours[place]
            for column in range(table.shape[1]):
                sums[row, column] += table[neighbour, column]


@kernel
def _gather(
    neighbours: Ints, stars: Floats, rows: Floats, variances: Floats, weights: Floats, work: Floats
) -> None:
    """Put E[Σ w a aᵀ] at the top of `work`, where a = [1, vector..., stars − offset].

    That one matrix holds the normal equations, their right-hand side and the sum of squares.
    """
    size = rows.shape[1]
    moments, part = work[: size + 1], work[size + 1 : 2 * size + 2]
    spread, gathered = work[2 * size + 2], work[2 * size + 3 :]
    for column in range(size):
        spread[column] = 0
    for first in range(0, max(len(neighbours), 1), _GATHERED):
        count = min(_GATHERED, len(neighbours) - first)
        for place in range(count):
            neighbour = neighbours[first + place]
            weight = weights[neighbour]
            root = np.sqrt(weight)
            for column in range(size):
                gathered[place, column] = root * rows[neighbour, column]
                spread[column] += weight * variances[neighbour, column]
            gathered[place, size] = root * stars[first + place] - gathered[place, 0]
            gathered[place, 0] = root
        np.dot(gathered[:count].T, gathered[:count], part if first else moments)
        if first:
            for row in range(size + 1):
                for column in range(size + 1):
                    moments[row, column] += part[row, column]
    for column in range(1, size):
        moments[column, column] += spread[column]
    moments[size, size] += spread[0]


@kernel
def _relax(
    moments: Floats, weight: float, prior: Floats, precision: Floats, row: Floats, variances: Floats
) -> float:
    """Move `row` towards its solution by Gauss-Seidel. Returns the expected squared error."""
    size = len(row)
    for column in range(size):
        variances[column] = np.float32(1) / (weight * moments[column, column] + precision[column])
    for _ in range(_RELAXATIONS):
        for column in range(size):
            slope = moments[column, size]
            for other in range(size):
                slope -= moments[column, other] * row[other]
            pull = precision[column] * (prior[column] - row[column])
            row[column] += (weight * slope + pull) * variances[column]
    error = moments[size, size]
    for column in range(size):
        slope = -moments[column, size] - moments[column, size]
        for other in range(size):
            slope += moments[column, other] * row[other]
        error += slope * row[column] + moments[column, column] * variances[column]
    return max(error, np.float32(0))


@kernel
def _solve(moments: Floats, weight: float, prior: Floats, precision: Floats, row: Floats) -> None:
    """Solve `row` exactly by Cholesky. An entry that the ratings leave open stays at its prior."""
    size = len(row)
    lower = np.zeros((size + 1, size))  # the last row is the right-hand side, solved forward
    for column in range(size):
        diagonal = weight * np.float64(moments[column, column]) + precision[column]
        pivot = diagonal
        for inner in range(column):
            pivot -= lower[column, inner] ** 2
        if pivot <= 1e-6 * diagonal:
            continue
        lower[column, column] = np.sqrt(pivot)
        for below in range(column + 1, size + 1):
            entry = weight * np.float64(moments[column, below])
            if below == size:
                for inner in range(size):
                    entry -= weight * np.float64(moments[column, inner]) * prior[inner]
            for inner in range(column):
                entry -= lower[below, inner] * lower[column, inner]
            lower[below, column] = entry / lower[column, column]
    for column in range(size - 1, -1, -1):
        step = lower[size, column] / lower[column, column] if lower[column, column] else 0.0
        for inner in range(column):
            lower[size, inner] -= step * lower[column, inner]
        row[column] = prior[column] + step


@kernel
def solve_rows(
    starts: Longs,
    neighbours: Ints,
    stars: Floats,
    other_rows: Floats,
    other_variances: Floats,
    other_weights: Floats,
    priors: Floats,
    precision: Floats,
    weights: Floats,
    exact: bool,
    rows: Floats,
    variances: Floats,
    errors: Floats,
) -> None:
    """Fit each row to its ratings with the other side held still, writing the last three arrays."""
    size = rows.shape[1]
    work = np.zeros((2 * size + 3 + _GATHERED, size + 1), np.float32)
    for row in range(len(rows)):
        own = slice(starts[row], starts[row + 1])
        _gather(neighbours[own], stars[own], other_rows, other_variances, other_weights, work)
        if exact:
            _solve(work, weights[row], priors[row], precision, rows[row])
        errors[row] = _relax(work, weights[row], priors[row], precision, rows[row], variances[row])


@kernel
def solve_user(tables: Tables, movies: Ints, stars: Floats) -> tuple[Floats, Floats, float]:
    """One user's [bias, θ...], its variances, and the precision of their ratings.

    Movies with no stars, and movies beyond the tables, are left out.
    """
    size = tables.rows.shape[1]
    rated, given = np.empty(len(movies), np.int32), np.empty(len(movies), np.float32)
    prior = np.zeros(size, np.float32)
    count = 0
    for place in range(len(movies)):
        if movies[place] < len(tables.rows) and not np.isnan(stars[place]):
            rated[count], given[count] = movies[place], stars[place]
            count += 1
            for column in range(size):
                prior[column] += tables.hints[movies[place], column]
    if count:
        for column in range(size):
            usual = tables.prior[0, column] + tables.prior[1, column] * np.log(1.0 + count)
            prior[column] = usual + prior[column] / np.sqrt(count)

    work = np.zeros((2 * size + 3 + _GATHERED, size + 1), np.float32)
    _gather(rated[:count], given[:count], tables.rows, tables.variances, tables.weights, work)
    row, variances = np.zeros(size, np.float32), np.zeros(size, np.float32)
    weight = np.float32(1 / tables.noise)
    for _ in range(2):
        error = _relax(work, weight, prior, tables.prior[2], row, variances)
        evidence = tables.noise_evidence
        weight = np.float32((evidence + count) / (evidence * tables.noise + error))
    _solve(work, weight, prior, tables.prior[2], row)
    return row, variances, weight


@kernel
def predict_stars(tables: Tables, user: Floats, movies: Ints) -> Floats:
    """mean + bias + θ·x for each of these movies, clipped to the scale."""
    stars = np.empty(len(movies), np.float32)
    theta = user[1:]
    for place in range(len(movies)):
        total, vector = tables.rows[movies[place], 0] + user[0], tables.rows[movies[place]][1:]
        for factor in range(len(theta)):
            total += theta[factor] * vector[factor]
        stars[place] = min(max(total, tables.lowest), tables.highest)
    return stars


@kernel
def predict_ranges(
    tables: Tables, user: Floats, variances: Floats, weight: float, movies: Ints
) -> tuple[Floats, Floats]:
    """The low and the high ends of ranges that hold the user's ratings four times in five."""
    lows, highs = predict_stars(tables, user, movies), np.empty(len(movies), np.float32)
    for place in range(len(movies)):
        movie = movies[place]
        variance = 1 / (weight * tables.weights[movie]) + variances[0] + tables.variances[movie, 0]
        for column in range(1, len(user)):
            vector = tables.rows[movie, column]
            variance += vector * vector * variances[column]
            square = user[column] * user[column] + variances[column]
            variance += tables.variances[movie, column] * square
        reach = tables.reach * np.sqrt(variance)
        highs[place] = min(lows[place] + reach, tables.highest)
        lows[place] = max(lows[place] - reach, tables.lowest)
    return lows, highs
