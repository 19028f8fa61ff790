"""The compiled loops that turn one history into scores.

A movie's score is a weighted sum of seven signals. Two of them, the user's own taste and the
likeness to what they watch, are dear to work out for every movie. So a first pass puts an upper
bound in their place, and only the movies that could still make the list are scored in full.
"""

from typing import NamedTuple

import numpy as np

from ml.jit import kernel
from ml.recommender.links import Links
from ml.recommender.popularity import Clock
from ml.recommender.selection import best
from ml.types import Bools, Doubles, Floats, Ints

SIGNALS = ("long_term", "recent", "likeness", "stars", "popularity", "slow_trend", "fast_trend")
LONG_TERM, RECENT, LIKENESS, STARS, POPULARITY, SLOW_TREND, FAST_TREND = range(len(SIGNALS))
# Each kind of user has weights of its own, and a real user is a mix of the kinds.
KINDS = tuple(f"{past}_{now}" for past in ("new", "short", "long") for now in ("idle", "active"))

_SHORT, _LONG = 2.0, 200.0  # the liked movies of a short and of a long history
_NEUTRAL, _KEEN = 0.4, 0.7  # shares of the scale: a rating that says nothing, and a full yes
_LONG_FADING, _RECENT_FADING = 0.99, 0.8
_FORGOTTEN = 0.01  # an event that has faded this far is left out
_LIKENESS_DOUBT = 2.0  # events' worth of belief that the user is like everyone
_LINK_GAIN = 200.0

_ONE_AS_BITS = 127 << 23
_LOG_PER_BIT = np.float32(np.log(2) / 2**23)


class Tables(NamedTuple):
    long_term: Links
    next_up: Links
    content: Links
    usual_content: Floats  # the mean content of what people watch
    taste_rows: Floats  # each movie's [mean, x...]
    standing: Floats  # rows: the mean, the three log counts, ‖x‖ and the content's length
    weights: Floats  # kinds by signals
    clock: Clock
    lowest: float
    width: float  # of the scale


class Person(NamedTuple):
    """One history, as the signals see it."""

    pulls: Floats  # a row for each of the two link tables: the weight of each event
    sums: Floats  # and for each movie, the sum of the links that reach it
    profile: Floats  # the content that they watch, less the usual
    gains: Floats  # what the two sums and the profile were multiplied by
    taste: Floats  # [bias, θ...]
    mix: Floats  # their share in each kind
    weights: Floats  # of the signals


@kernel
def read(tables: Tables, movies: Ints, stars: Floats, times: Doubles, taste: Floats) -> Person:
    """Weigh each event by how it was rated and how far back it lies, and follow its links."""
    pulls = np.zeros((2, len(movies)), np.float32)
    sums = np.zeros((2, tables.standing.shape[1]), np.float32)
    profile = np.zeros(len(tables.usual_content), np.float32)
    gains = np.zeros(3, np.float32)
    long_fade = recent_fade = 1.0
    likes = leaning = evidence = 0.0
    end = len(movies)
    while end and long_fade > _FORGOTTEN:
        # Events with one time, or with none, have no order: they share their weight.
        first, long_share, recent_share = end, 0.0, 0.0
        while first and (np.isnan(times[end - 1]) or times[first - 1] == times[end - 1]):
            first -= 1
            long_share, long_fade = long_share + long_fade, long_fade * _LONG_FADING
            recent_share += recent_fade
            recent_fade = recent_fade * _RECENT_FADING if recent_fade > _FORGOTTEN else 0.0
        for event in range(first, end):
            share = (stars[event] - tables.lowest) / tables.width
            sign = (share - _NEUTRAL) / (_KEEN - _NEUTRAL)
            sign = -1.0 if sign < -1 else sign if sign < 1 else 1.0
            pulls[LONG_TERM, event] = sign * long_share / (end - first)
            pulls[RECENT, event] = sign * recent_share / (end - first)
            leaning += pulls[RECENT, event]
            evidence += abs(pulls[RECENT, event])
            movie = movies[event]
            if sign > 0 and tables.next_up.starts[movie] < tables.next_up.starts[movie + 1]:
                likes += sign
        end = first

    _follow(tables.long_term, movies, pulls[LONG_TERM], sums[LONG_TERM])
    _follow(tables.next_up, movies, pulls[RECENT], sums[RECENT])
    for signal in range(2):
        squares = np.float32(1e-12)
        for movie in range(sums.shape[1]):
            squares += sums[signal, movie] * sums[signal, movie]
        gain = np.float32(_LINK_GAIN / np.sqrt(squares))
        for movie in range(sums.shape[1]):
            sums[signal, movie] *= gain
        gains[signal] = gain
    _follow(tables.content, movies, pulls[RECENT], profile)
    gains[LIKENESS] = 1 / (evidence + _LIKENESS_DOUBT)
    for column in range(len(profile)):
        profile[column] -= leaning * tables.usual_content[column]
        profile[column] *= gains[LIKENESS]

    activity = tables.clock.usual_activity
    if len(times) and tables.clock.half_life and not np.isnan(times[-1]):
        activity = np.exp2(min(0.0, times[-1] - tables.clock.now) / tables.clock.half_life)
    stage = likes / _SHORT
    if stage > 1:
        stage = min(2.0, 1 + np.log(stage) / np.log(_LONG / _SHORT))
    mix, weights = np.zeros(len(KINDS), np.float32), np.zeros(len(SIGNALS), np.float32)
    for kind in range(len(mix)):
        mix[kind] = max(0.0, 1 - abs(stage - kind // 2)) * (activity if kind % 2 else 1 - activity)
        for signal in range(len(weights)):
            weights[signal] += mix[kind] * tables.weights[kind, signal]
    return Person(pulls, sums, profile, gains, taste, mix, weights)


@kernel
def _follow(links: Links, movies: Ints, pulls: Floats, sums: Floats) -> None:
    for event in range(len(movies)):
        pull, movie = pulls[event], movies[event]
        if pull:
            for link in range(np.uint64(links.starts[movie]), np.uint64(links.starts[movie + 1])):
                sums[np.uint32(links.targets[link])] += pull * links.weights[link]


@kernel
def squash(value: np.float32) -> np.float32:
    """Nearly ±log(1 + |value|), read off the float's bits so that loops over it are vectorised."""
    bits = np.float32(np.float32(1) + abs(value)).view(np.int32)
    size = np.float32(np.int32(bits - _ONE_AS_BITS)) * _LOG_PER_BIT
    return size if value >= 0 else -size


@kernel
def signals(tables: Tables, person: Person, movies: Ints) -> Floats:
    """A row of signals for each of these movies."""
    found = np.empty((len(movies), len(SIGNALS)), np.float32)
    content, rows, taste, profile = tables.content, tables.taste_rows, person.taste, person.profile
    for place in range(len(movies)):
        movie = np.uint32(movies[place])
        likeness, stars = np.float32(0), rows[movie, 0] - rows[movie, 0] * taste[0]
        for entry in range(np.uint64(content.starts[movie]), np.uint64(content.starts[movie + 1])):
            likeness += content.weights[entry] * profile[np.uint32(content.targets[entry])]
        for factor in range(len(taste)):
            stars += rows[movie, factor] * taste[factor]
        found[place, LONG_TERM] = squash(person.sums[LONG_TERM, movie])
        found[place, RECENT] = squash(person.sums[RECENT, movie])
        found[place, LIKENESS] = likeness
        found[place, STARS] = stars
        for signal in range(POPULARITY, len(SIGNALS)):
            found[place, signal] = tables.standing[signal - STARS, movie]
    return found


@kernel
def rank(
    tables: Tables, person: Person, allowed: Bools, left_out: Ints, count: int
) -> tuple[Ints, Floats]:
    """The `count` best of the allowed movies, and their scores."""
    weights, standing, sums = person.weights, tables.standing, person.sums
    taste_reach = likeness_reach = np.float32(0)
    for factor in range(1, len(person.taste)):
        taste_reach += person.taste[factor] ** 2
    for column in range(len(person.profile)):
        likeness_reach += person.profile[column] ** 2
    # By Cauchy and Schwarz, θ·x is at most ‖θ‖ ‖x‖, and likewise for likeness.
    taste_reach = np.sqrt(taste_reach) * abs(weights[STARS])
    likeness_reach = np.sqrt(likeness_reach) * abs(weights[LIKENESS])
    long_term, recent, stars = weights[LONG_TERM], weights[RECENT], weights[STARS]
    popularity, slow, fast = weights[POPULARITY], weights[SLOW_TREND], weights[FAST_TREND]
    bounds = np.empty(len(allowed), np.float32)
    for movie in range(len(bounds)):
        bound = (
            long_term * squash(sums[LONG_TERM, movie])
            + recent * squash(sums[RECENT, movie])
            + stars * standing[0, movie]
            + popularity * standing[1, movie]
            + slow * standing[2, movie]
            + fast * standing[3, movie]
            + taste_reach * standing[4, movie]
            + likeness_reach * standing[5, movie]
        )
        bounds[movie] = bound if allowed[movie] else np.float32(-np.inf)
    for movie in left_out:
        bounds[movie] = -np.inf

    # Any `count` movies set a bar that the list's last must reach. Likely ones set it high.
    likely = best(bounds, 2 * count)
    scores = _scores(tables, person, likely)
    order = best(scores, count)
    if not len(order):
        return order, scores
    bar = scores[order[-1]] - np.float32(1e-3)
    rivals, found = np.empty(len(bounds), np.int32), 0
    for movie in range(len(bounds)):
        if bounds[movie] >= bar:
            rivals[found] = movie
            found += 1
    scores = _scores(tables, person, rivals[:found])
    order = best(scores, count)
    chosen = np.empty(len(order), np.float32)
    for place in range(len(order)):
        chosen[place], order[place] = scores[order[place]], rivals[order[place]]
    return order, chosen


@kernel
def _scores(tables: Tables, person: Person, movies: Ints) -> Floats:
    found = signals(tables, person, movies)
    scores = np.zeros(len(movies), np.float32)
    for place in range(len(movies)):
        for signal in range(len(SIGNALS)):
            scores[place] += found[place, signal] * person.weights[signal]
    return scores
