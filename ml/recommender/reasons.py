"""Which of a user's liked movies did most to lift each movie on their list."""

import numpy as np

from ml.jit import kernel
from ml.recommender.scoring import LIKENESS, RECENT, STARS, Person, Tables, squash
from ml.recommender.timelines import LIKED
from ml.types import Floats, Ints

REASONS = 3
_FAINTEST = 0.01  # a smaller lift to the score is no reason
_LIKES_SEARCHED = 100  # the newest likes, for a movie that no link reaches


@kernel
def explain(
    tables: Tables, person: Person, give: Floats, movies: Ints, stars: Floats, listed: Ints
) -> Ints:
    """For each listed movie, up to three of `movies`, the strongest first and padded with -1.

    A movie's lift is what the score would lose without its links. Where no like links to a listed
    movie, it is the lift through likeness and through θ, each of whose
    factors moves by `give` for a star of surprise.
    """
    reasons = np.empty((len(listed), REASONS), np.int32)
    lifts = np.zeros((len(listed), REASONS), np.float32)
    place_of = np.zeros(person.sums.shape[1], np.int32)  # counted from 1
    for place in range(len(listed)):
        place_of[listed[place]] = place + 1
        for slot in range(REASONS):
            reasons[place, slot] = -1
    likes, like_count = np.empty(len(movies), np.int32), 0
    for event in range(len(movies) - 1, -1, -1):
        if not stars[event] < tables.lowest + LIKED * tables.width:
            likes[like_count] = event
            like_count += 1

    lift = np.zeros(len(listed), np.float32)
    reached = np.empty(2 * len(listed), np.int32)
    for event in likes[:like_count]:
        movie, found = movies[event], 0
        for signal in range(2):
            links = tables.next_up if signal == RECENT else tables.long_term
            pull = person.pulls[signal, event] * person.gains[signal]
            if not pull:
                continue
            for link in range(np.uint64(links.starts[movie]), np.uint64(links.starts[movie + 1])):
                target = np.uint32(links.targets[link])
                if place_of[target]:
                    whole = person.sums[signal, target]
                    rest = whole - pull * links.weights[link]
                    loss = squash(whole) - squash(rest)
                    reached[found] = place_of[target] - 1
                    lift[reached[found]] += person.weights[signal] * loss
                    found += 1
        for place in reached[:found]:
            _offer(reasons[place], lifts[place], movie, lift[place])
            lift[place] = 0

    content, rows = tables.content, tables.taste_rows
    vector = np.zeros(len(person.profile), np.float32)
    for place in range(len(listed)):
        if reasons[place, 0] >= 0:
            continue
        target, usual = listed[place], np.float32(0)
        for entry in range(content.starts[target], content.starts[target + 1]):
            vector[content.targets[entry]] = content.weights[entry]
            usual += content.weights[entry] * tables.usual_content[content.targets[entry]]
        for event in likes[: min(like_count, _LIKES_SEARCHED)]:
            movie, likeness, overlap = movies[event], -usual, np.float32(0)
            for entry in range(content.starts[movie], content.starts[movie + 1]):
                likeness += content.weights[entry] * vector[content.targets[entry]]
            total = likeness * person.pulls[RECENT, event] * person.gains[LIKENESS]
            total *= person.weights[LIKENESS]
            surprise = stars[event] - rows[movie, 0] - person.taste[0]
            if surprise > 0:
                for factor in range(1, len(give)):
                    overlap += rows[movie, factor] * rows[target, factor] * give[factor]
                total += person.weights[STARS] * surprise * overlap
            _offer(reasons[place], lifts[place], movie, total)
        for entry in range(content.starts[target], content.starts[target + 1]):
            vector[content.targets[entry]] = 0
    return reasons


@kernel
def _offer(reasons: Ints, lifts: Floats, movie: int, lift: np.float32) -> None:
    """Put this movie among the reasons, if its lift earns it a place."""
    if lift < _FAINTEST:
        return
    for slot in range(REASONS):
        if lift > lifts[slot]:
            reasons[slot], movie = movie, reasons[slot]
            lifts[slot], lift = lift, lifts[slot]
