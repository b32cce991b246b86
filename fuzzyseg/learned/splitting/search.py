"""Building whole partitions from the proposed regions, and letting the best of them vote."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

Score = Callable[[np.ndarray], np.ndarray]

_BEAM, _SHORTLIST, _VOTERS = 12, 60, 200
_ALIKE = 0.8  # the IoU above which two regions are one proposal
_TEMPERATURE = 1.2  # of the vote; the higher, the more the poorer partitions count


class Regions:
    """Numbers each distinct region, so that it is scored once however many partitions have it."""

    def __init__(self, score: Score) -> None:
        self.masks: list[np.ndarray] = []
        self._score, self._scores = score, np.empty(0)
        self._numbers: dict[bytes, int] = {}

    def number(self, region: np.ndarray) -> int:
        number = self._numbers.setdefault(region.tobytes(), len(self.masks))
        if number == len(self.masks):
            self.masks.append(region)
        return number

    def numbers(self, masks: np.ndarray) -> tuple[int, ...]:
        return tuple(sorted(map(self.number, masks)))

    def stack(self, numbers: Iterable[int]) -> np.ndarray:
        return np.array([self.masks[number] for number in numbers])

    def total(self, partition: Iterable[int]) -> float:
        return float(self.scores[list(partition)].sum())

    @property
    def scores(self) -> np.ndarray:
        if new := self.masks[len(self._scores) :]:
            self._scores = np.append(self._scores, self._score(np.array(new)))
        return self._scores


def beam_search(regions: Regions, area: np.ndarray, count: int) -> list[tuple[int, ...]]:
    """Partitions into `count` regions, the best first, as the numbers of their `regions`.

    Each round splits one region of each of the best partitions so far by a well-scored proposal.
    """
    shortlist = _shortlist(regions.stack(np.argsort(-regions.scores, kind="stable")), area)
    partitions: list[tuple[int, ...]] = [(regions.number(np.ones(len(area), bool)),)]
    splits: dict[int, list[tuple[int, int]]] = {}
    for _ in range(count - 1):
        beam = partitions[:_BEAM]
        for whole in {region for partition in beam for region in partition} - set(splits):
            mask = regions.masks[whole]
            parts = shortlist & mask
            fits = (parts @ area > 0.6 * (shortlist @ area)) & (parts != mask).any(axis=1)
            splits[whole] = [(regions.number(p), regions.number(mask & ~p)) for p in parts[fits]]
        finer = {
            tuple(sorted({*partition, *parts} - {whole}))
            for partition in beam
            for whole in partition
            for parts in splits[whole]
        }
        scores = regions.scores.tolist()
        partitions = sorted(finer, key=lambda partition: -sum(scores[i] for i in partition))
    return partitions[:_VOTERS]


def _shortlist(ranked: np.ndarray, area: np.ndarray) -> np.ndarray:
    """The first of the `ranked` regions, without those that nearly repeat an earlier one."""
    shared = (ranked * np.float32(area)) @ ranked.T
    alike = shared > _ALIKE * (shared.diagonal() + shared.diagonal()[:, None] - shared)
    kept: list[int] = []
    for position in range(len(ranked)):
        if not alike[position, kept].any():
            kept.append(position)
    return ranked[kept[:_SHORTLIST]]


def vote(regions: Regions, voters: np.ndarray, area: np.ndarray) -> np.ndarray:
    """(R, N) memberships from the partitions `voters` (P, R), weighted by their scores."""
    totals, count = regions.scores[voters].sum(axis=1), voters.shape[1]
    # A sure winner needs no second opinion, or many poor partitions would outvote it together.
    doubt = np.clip(1 - totals.max() / count, 0.03, 1) ** 2
    weights = np.exp((totals - totals.max()) / (_TEMPERATURE * doubt / max(count, 3)))
    used, voters = np.unique(voters, return_inverse=True)
    masks = regions.stack(used)
    sizes = (masks @ area)[:, None]
    votes = masks / sizes  # losing a pixel costs a small object more, so its vote counts for more
    gains = (votes - ~masks / (1 - sizes).clip(1e-6)) * area
    support = np.bincount(voters.ravel(), weights.repeat(count))
    # Start from the partition that the others agree with most, and number theirs after it.
    agreement = support @ (gains @ masks.T)[:, voters].max(axis=2)
    current = masks[voters[agreement.argmax()]]
    for _ in range(2):
        tally, fit = np.zeros((count, len(masks))), gains @ current.T
        for voter, weight in zip(voters, weights, strict=True):
            tally[linear_sum_assignment(fit[voter], maximize=True)[1], voter] += weight
        memberships = tally @ votes
        current = memberships == memberships.max(axis=0)
    return memberships / memberships.sum(axis=0)
