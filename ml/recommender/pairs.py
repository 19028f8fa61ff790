"""Pair counts: how often two movies stand near each other in somebody's history.

A count fades with the number of steps between the two. Events with the same time, or with none,
stand at the same step, so data without dates gives plain counts of who watched both.
"""

from typing import NamedTuple

import numpy as np

from ml.jit import kernel
from ml.recommender.selection import best
from ml.recommender.timelines import Timelines
from ml.types import Floats, Ints, Longs

_STRETCH = 512  # a longer history counts as several, which bounds the work for an event
_CROWD = 8.0  # more events than this at one step share the weight of this many


class Trail(NamedTuple):
    """All histories end to end, with an index of the places at which each movie stands."""

    movies: Ints
    steps: Ints  # the place of the first event with the same user and time
    shares: Floats
    stretch_of: Ints
    stretch_starts: Longs
    place_starts: Longs  # movie m stands at places[place_starts[m] : place_starts[m + 1]]
    places: Ints


def lay_trail(timelines: Timelines, movie_count: int) -> Trail:
    events = timelines.events
    pieces = -(-timelines.lengths // _STRETCH)
    user_of = np.repeat(np.arange(len(pieces)), pieces)
    piece = np.arange(len(user_of)) - (np.cumsum(pieces) - pieces)[user_of]
    firsts = timelines.starts[user_of] + timelines.lengths[user_of] * piece // pieces[user_of]
    stretch_starts = np.append(firsts, len(events))
    stretch_of = np.repeat(np.arange(len(firsts), dtype=np.int32), np.diff(stretch_starts))

    moves_on = np.append(True, events.times[1:] != events.times[:-1]) & ~np.isnan(events.times)
    moves_on[firsts] = True
    step_starts = np.flatnonzero(moves_on).astype(np.int32)
    crowds = np.diff(step_starts, append=np.int32(len(events)))
    shares = np.minimum(1, _CROWD / crowds, dtype=np.float32)

    places = events.movies.astype(np.int64) << 32
    places |= np.arange(len(events), dtype=np.int32)
    places.sort()
    return Trail(
        events.movies,
        np.repeat(step_starts, crowds),
        np.repeat(shares, crowds),
        stretch_of,
        stretch_starts,
        np.append(0, np.cumsum(np.bincount(events.movies, minlength=movie_count))),
        places.astype(np.int32),
    )


@kernel
def count_all_pairs(trail: Trail, rows: Ints, columns: Ints, width: int, rises: Floats) -> Floats:
    """Half of the faded count of each pair: row r counts the events up to those of movie rows[r].

    `columns` holds each event's column, and `rises` its fading as a rising power, so that the
    fading between two events is a ratio.
    """
    counts = np.zeros((len(rows), width), np.float32)
    for row, movie in enumerate(rows):
        sums = counts[row]
        for index in range(trail.place_starts[movie], trail.place_starts[movie + 1]):
            place = trail.places[index]
            fall = np.float32(1) / rises[place]
            sums[columns[place]] += np.float32(0.5)
            first = trail.stretch_starts[trail.stretch_of[place]]
            for other in range(np.uint64(first), np.uint64(place)):
                sums[np.uint32(columns[other])] += fall * rises[other]
    return counts


@kernel
def count_near_pairs(
    trail: Trail, rows: Ints, worth: Floats, fading: Floats, discounts: Floats, keep: int
) -> tuple[Ints, Floats]:
    """For each movie of `rows`, the `keep` highest counts of other movies, each discounted.

    An event adds its `worth` times its `fading`, whose middle entry stands for the same step and
    whose later entries for later steps. Unused slots have a count of zero.
    """
    reach = len(fading) // 2
    partners = np.zeros((len(rows), keep), np.int32)
    counts = np.zeros((len(rows), keep), np.float32)
    sums = np.zeros(len(discounts), np.float32)
    met = np.empty(len(discounts) + 1, np.int32)
    for row, movie in enumerate(rows):
        found = 0
        for index in range(trail.place_starts[movie], trail.place_starts[movie + 1]):
            place = trail.places[index]
            stretch, step = trail.stretch_of[place], trail.steps[place]
            first = step if fading[0] == 0 else max(trail.stretch_starts[stretch], step - reach)
            for other in range(np.uint64(first), np.uint64(trail.stretch_starts[stretch + 1])):
                ahead = trail.steps[other] - step
                if ahead > reach:
                    break
                partner = np.uint32(trail.movies[other])
                amount = worth[other] * fading[np.uint32(max(ahead + reach, 0))]
                met[found] = partner
                found += (sums[partner] == 0) & (amount > 0)
                sums[partner] += amount
        scores = np.empty(found, np.float32)
        for slot in range(found):
            scores[slot] = -np.inf if met[slot] == movie else sums[met[slot]] * discounts[met[slot]]
            sums[met[slot]] = 0
        for rank, slot in enumerate(best(scores, keep)):
            partners[row, rank], counts[row, rank] = met[slot], scores[slot]
    return partners, counts
