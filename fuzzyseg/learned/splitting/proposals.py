"""Regions that might be objects. A set of K regions of N superpixels is a bool array (K, N)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg
from scipy.cluster import hierarchy

from fuzzyseg.clustering import fcm
from fuzzyseg.learned.splitting.evidence import Evidence, conductance
from fuzzyseg.regions import Graph, build_hierarchy, linked_groups

MOST_SEARCHED = 16  # with more regions, only the partitions into that many are proposed
_MOST_CLUSTERS = 256  # with more, the eigenvectors take seconds
_FEWEST_IN_A_CROWD = 8  # location alone splits a crowd of alike objects well, but not a few
# Finer partitions than the one asked for are what finds small objects.
_OTHER_COUNTS = (2, 3, 4, 6, 9, 14, 20)
_MORE_FOR_TREES = (5, 7, 11, 17, 25, 32, 42, 60)
Grouping = Callable[[int], np.ndarray]  # each superpixel's group, given the number of groups


def as_regions(labels: np.ndarray) -> np.ndarray:
    return labels == np.unique(labels)[:, None]


def propose(
    evidence: Evidence, boundary: np.ndarray, count: int, seed: int
) -> dict[str, list[np.ndarray]]:
    """For each way of grouping the superpixels, its `count` regions and then other partitions."""
    groupings = {"Merging across unlikely borders": _merging(evidence, boundary)}
    if count >= _FEWEST_IN_A_CROWD:
        groupings["FCM on location"] = partial(_fcm_labels, evidence.position, evidence.area, seed)
    if 1 < count <= _MOST_CLUSTERS:
        groupings["FCM on shape"] = _spectral(evidence, 1.0, count, seed)
        groupings["FCM on likely borders"] = _spectral(evidence, conductance(boundary), count, seed)
        for name in sorted({"colour", "network"} & set(evidence.features)):
            groupings[f"Average linkage on {name}"] = _linkage(evidence.features[name])
    found = {}
    for name, grouping in groupings.items():
        others = _OTHER_COUNTS if name.startswith("FCM") else _OTHER_COUNTS + _MORE_FOR_TREES
        finer = [k for k in others if k != count <= MOST_SEARCHED and k <= len(evidence.piece)]
        found[name] = [as_regions(grouping(groups)) for groups in (count, *finer)]
    return found


def _merging(evidence: Evidence, boundary: np.ndarray) -> Grouping:
    """Merge small regions and across unlikely borders first, and separate pieces last."""

    def strength(merged: Graph) -> np.ndarray:
        return np.exp(merged.border_mean("cost")) * merged.areas[merged.pairs].min(axis=1) ** 0.3

    touching, gaps, size = evidence.graph, evidence.gaps, len(evidence.piece)
    pairs, lengths = np.vstack([touching.pairs, gaps.pairs]), np.r_[touching.lengths, gaps.lengths]
    costs = np.append(np.log(boundary + 1e-6), 10 + 10 * gaps.border_mean("gap"))
    graph = Graph(pairs, evidence.area, lengths).with_means(borders={"cost": costs})
    merges = build_hierarchy(graph, strength).merges
    return lambda groups: linked_groups(merges[: size - groups], size)


def _spectral(evidence: Evidence, conducts: np.ndarray | float, count: int, seed: int) -> Grouping:
    """FCM on the graph's smoothest modes, which keep well-linked superpixels close."""
    scale, extra = (evidence.area**-0.5).astype(np.float32)[:, None], evidence.piece.max()
    last = min(max(count, *_OTHER_COUNTS) + extra, len(scale)) - 1  # each piece takes up a mode
    system = evidence.laplacian(conducts) * scale * scale.T
    modes = linalg.eigh(system, subset_by_index=(0, last))[1] * scale
    return lambda groups: _fcm_labels(modes[:, : groups + extra], evidence.area, seed, groups)


def _fcm_labels(points: np.ndarray, area: np.ndarray, seed: int, groups: int) -> np.ndarray:
    m = 2.0 if groups < 20 else 1.3  # with m = 2, many centres in many dimensions would meet
    return fcm(points, groups, weights=area, m=m, max_iter=20, tol=1e-3, seed=seed).labels


def _linkage(points: np.ndarray) -> Grouping:
    """It takes no account of place, so it finds the parts of an object that another one cuts up."""
    tree = hierarchy.linkage(points, "average")
    return lambda groups: hierarchy.fcluster(tree, groups, "maxclust")


def follow_hints(
    evidence: Evidence, boundary: np.ndarray, partition: np.ndarray, hinted: np.ndarray
) -> np.ndarray:
    """`partition`, changed so that each row of `hinted` (objects, N) lies in a region of its own.

    The regions with the fewest hints stay. Any other superpixel joins the region or hint that a
    random walk from it most likely meets first.
    """
    painted = hinted.any(axis=0)
    order = np.lexsort([-(partition @ evidence.area), partition @ (painted * evidence.area)])
    seeds = np.vstack([hinted, partition[order[: max(0, len(partition) - len(hinted))]] & ~painted])
    fixed = seeds.any(axis=0)
    system = evidence.laplacian(conductance(boundary)) + np.diag(1e-6 * evidence.area)
    system[fixed] = np.eye(len(system))[fixed]
    return as_regions(np.linalg.solve(system, seeds.T).argmax(axis=1))
