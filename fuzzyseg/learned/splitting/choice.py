"""From the evidence to each superpixel's memberships: propose, score, search and vote."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from fuzzyseg.learned.splitting.evidence import Evidence, border_cues
from fuzzyseg.learned.splitting.models import Models
from fuzzyseg.learned.splitting.objectness import RegionCues
from fuzzyseg.learned.splitting.proposals import MOST_SEARCHED, follow_hints, propose
from fuzzyseg.learned.splitting.search import Regions, beam_search, vote
from fuzzyseg.learned.splitting.trace import Candidate
from fuzzyseg.regions import linked_groups

SCORE_POWER = 2  # above 1, some exact objects are preferred to many that are half right
_HINT_PENALTY = 100
_FRAGMENT = 0.1  # of its region's largest connected part


def choose(
    evidence: Evidence, models: Models, count: int, hinted: np.ndarray, seed: int
) -> tuple[np.ndarray, dict[str, Candidate], np.ndarray]:
    """Each border's probability, the best partition of each origin, and (R, N) memberships.

    `hinted` (objects, N) marks the superpixels that hints lie on. Those objects come first in the
    memberships, and the other regions follow from large to small.
    """
    border, area = border_cues(evidence), evidence.area
    boundary = models.border(border)
    cues = RegionCues(evidence, border, boundary, count)

    def score(masks: np.ndarray) -> np.ndarray:
        penalty = _HINT_PENALTY * _contradicts(masks, hinted)
        return models.object(cues(masks)) ** SCORE_POWER - penalty

    regions, partitions = Regions(score), {}
    for name, (partition, *others) in propose(evidence, boundary, count, seed).items():
        regions.numbers(np.vstack([partition, *others]))
        if _contradicts(partition, hinted).any():
            partition = follow_hints(evidence, boundary, partition, hinted)
        partitions[name] = regions.numbers(partition)
    searched = beam_search(regions, area, count) if count <= MOST_SEARCHED else []
    if searched and regions.total(searched[0]) >= 0:
        partitions["The best regions of all, put together"] = searched[0]

    best = max(partitions.values(), key=lambda one: (len(one), regions.total(one)))
    voters = [
        one for one in dict.fromkeys([*partitions.values(), *searched]) if len(one) == len(best)
    ]
    memberships = vote(regions, np.array(voters), area)
    if len(np.unique(memberships.argmax(axis=0))) < len(best):  # the vote lost a region
        memberships = regions.stack(best).astype(float)
    _absorb_fragments(memberships, evidence, hinted)
    candidates = {
        name: Candidate(regions.stack(one).argmax(axis=0), regions.total(one) / count)
        for name, one in sorted(partitions.items(), key=lambda item: -regions.total(item[1]))
    }
    return boundary, candidates, _numbered(memberships, area, hinted)


def _contradicts(masks: np.ndarray, hinted: np.ndarray) -> np.ndarray:
    """(K,): whether a region holds hints of two objects, or only some of one object's."""
    held = masks @ np.float32(hinted.T)
    return ((held > 0).sum(axis=1) > 1) | ((held > 0) & (held < hinted.sum(axis=1))).any(axis=1)


def _absorb_fragments(memberships: np.ndarray, evidence: Evidence, hinted: np.ndarray) -> None:
    """Give a region's small, detached part to its neighbour, unless its colour says otherwise."""
    graph, region, colour = evidence.graph, memberships.argmax(axis=0), evidence.features["colour"]
    part = linked_groups(graph.pairs[np.equal(*region[graph.pairs.T])], len(region))
    sizes = np.bincount(part, graph.areas)
    for fragment in np.argsort(sizes):
        inside = part == fragment
        own, ends = region[inside][0], inside[graph.pairs]
        rim = ends[:, 0] != ends[:, 1]
        small = sizes[fragment] < _FRAGMENT * sizes[part[region == own]].max()
        if small and rim.any() and not hinted[:, inside].any():
            new = np.bincount(region[graph.pairs[rim][~ends[rim]]], graph.lengths[rim]).argmax()
            means = [colour[nodes].mean(axis=0) for nodes in (inside, region == own, region == new)]
            to_own, to_new = np.linalg.norm(means[0] - means[1:], axis=1)
            if to_new < 2 * to_own + 0.1:
                region[inside] = new
                memberships[np.ix_([own, new], inside)] = memberships[np.ix_([new, own], inside)]


def _numbered(memberships: np.ndarray, area: np.ndarray, hinted: np.ndarray) -> np.ndarray:
    """Give hinted superpixels wholly to their objects, and put the regions in their order."""
    of_hints = linear_sum_assignment(hinted @ memberships.T, maximize=True)[1]
    memberships = np.where(
        hinted.any(axis=0), np.eye(len(memberships))[:, of_hints] @ hinted, memberships
    )
    sizes = np.bincount(memberships.argmax(axis=0), area, len(memberships))
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    memberships = memberships[[*dict.fromkeys([*of_hints, *by_size])]]
    return memberships / memberships.sum(axis=0)
