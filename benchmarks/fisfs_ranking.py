"""Tuning the object model so that the partition with the highest score has the lowest error.

A model that is fitted region by region does not know which of its mistakes change the winner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from benchmarks.fisfs_examples import Example
from benchmarks.training import Batch, descend, through_softmax
from fuzzyseg.learned.perceptron import Perceptron, standardise
from fuzzyseg.learned.splitting.choice import SCORE_POWER
from fuzzyseg.learned.splitting.objectness import RegionCues
from fuzzyseg.learned.splitting.search import Regions, beam_search

_LEADERS, _STRIDE = 20, 4  # the best partitions of a search, and every fourth of the others
_CONTESTS_A_STEP, _LEARNING_RATE = 6, 2e-3
_TEMPERATURE = 0.1  # a partition that scores this much less is e times less likely to win
_ERROR_WEIGHT = 0.04  # of one point of average error, against the regions' logistic loss


@dataclass(frozen=True)
class Contest:
    """The P partitions that compete in one example, and the K regions that they are made of."""

    cues: np.ndarray  # (K, C)
    targets: np.ndarray  # (K,)
    uses: np.ndarray  # (P, K): 1 where a partition has a region
    errors: np.ndarray  # (P,)

    def slopes(self, odds: np.ndarray) -> np.ndarray:
        """Of the logistic loss plus the winner's expected error, along the regions' log-odds."""
        rating = expit(odds)
        scores = rating**SCORE_POWER
        wins = softmax(self.uses @ scores / _TEMPERATURE)
        along_scores = through_softmax(wins, self.errors, None) @ self.uses / _TEMPERATURE
        along_odds = along_scores * SCORE_POWER * scores * (1 - rating)
        return (rating - self.targets) / len(odds) + _ERROR_WEIGHT * along_odds


def make_contest(
    example: Example,
    cues: RegionCues,
    proposed: np.ndarray,
    model: Perceptron,
    rng: np.random.Generator,
) -> Contest | None:
    """The partitions that a search with `model` finds. A little noise makes them more varied."""
    regions = Regions(
        lambda masks: model(cues(masks)) ** SCORE_POWER * rng.lognormal(0, 0.2, len(masks))
    )
    regions.numbers(proposed)
    found = beam_search(regions, example.evidence.area, example.count)
    if len(found) < 2:
        return None
    partitions = np.array(found[:_LEADERS] + found[_LEADERS::_STRIDE])
    used = np.unique(partitions)
    masks, uses = regions.stack(used), (partitions[..., None] == used).any(axis=1)
    measured = cues(masks)
    table = np.float32([measured[name] for name in model.cues]).T
    errors = np.array([example.error(masks[row]) for row in uses])
    return Contest(table, example.target(masks), np.float32(uses), errors)


def tune_on_contests(
    model: Perceptron, contests: Sequence[Contest | None], steps: int
) -> Perceptron:
    rng, held = np.random.default_rng(0), [contest for contest in contests if contest]

    def batch(numbers: np.ndarray) -> Batch:
        chosen = [held[number] for number in numbers]
        table = standardise(np.vstack([contest.cues for contest in chosen]), model.scaling)
        return table, partial(_joined_slopes, chosen)

    batches = map(batch, rng.integers(len(held), size=(steps, _CONTESTS_A_STEP)))
    return descend(model, batches, rng, noise=0.25, decay=0.1, steps=steps, rate=_LEARNING_RATE)


def _joined_slopes(contests: Sequence[Contest], odds: np.ndarray) -> np.ndarray:
    parts = np.split(odds, np.cumsum([len(contest.cues) for contest in contests])[:-1])
    return np.concatenate([one.slopes(part) for one, part in zip(contests, parts, strict=True)])
