"""The examples that FISFS's models are fitted on: each scene's evidence, beside its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import network_cache
from benchmarks.fisfs_drawn import drawn_scene
from benchmarks.fisfs_projection import out_of_fold
from benchmarks.fisfs_scenes import FOLDS, Scene, photo_scenes
from fuzzyseg.learned.perceptron import Cues
from fuzzyseg.learned.projection import project_tokens
from fuzzyseg.learned.splitting.evidence import Evidence, border_cues, gather_evidence
from fuzzyseg.learned.splitting.pipeline import foreground_superpixels

DRAWN_A_PHOTO = 7


@dataclass(frozen=True)
class Example:
    fold: int
    drawn: bool
    evidence: Evidence
    border: Cues
    truth: np.ndarray  # (N, objects): how many pixels of each superpixel lie in each object

    @property
    def count(self) -> int:
        return min(self.truth.shape)

    def best_iou(self, regions: np.ndarray) -> np.ndarray:
        shared = regions @ self.truth
        return (shared / (shared.sum(1, keepdims=True) + self.truth.sum(0) - shared)).max(axis=1)

    def target(self, regions: np.ndarray) -> np.ndarray:
        """What the object model should give. The square spends its capacity on good regions."""
        return self.best_iou(regions) ** 2

    def error(self, partition: np.ndarray) -> float:
        """The average error in % of the regions (R, N), counted over whole superpixels."""
        table, sizes = partition @ self.truth, self.truth.sum(axis=0)
        regions, objects = linear_sum_assignment(table, maximize=True)
        shared, wrong = np.zeros((2, len(sizes)))
        shared[objects] = table[regions, objects]
        wrong[objects] = table.sum(axis=1)[regions] - shared[objects]
        return float(50 * np.mean(1 - shared / sizes + wrong / np.maximum(sizes.sum() - sizes, 1)))


def make_examples(photos: Sequence[Path], deep: bool) -> list[Example]:
    rng, examples = np.random.default_rng(0), []
    projections = out_of_fold(photos) if deep else {}
    for index, photo in enumerate(photos):
        drawings = [drawn_scene(rng) for _ in range(DRAWN_A_PHOTO)]
        for drawn, scenes in enumerate([photo_scenes(photos, index), drawings]):
            examples += [
                make_example(scene, index % FOLDS, bool(drawn), projections.get(photo))
                for scene in scenes
            ]
    return examples


def make_example(scene: Scene, fold: int, drawn: bool, projection: np.ndarray | None) -> Example:
    image, objects = scene
    count, seeds = len(np.unique(objects[objects > 0])), np.empty((0, 2), int)
    superpixels = foreground_superpixels(image, objects > 0, count, seeds)[0]
    embedding = None
    if projection is not None:
        embedding = project_tokens(network_cache.image_tokens(image), projection)
    evidence, truth = gather_evidence(superpixels, embedding), superpixels.overlap(objects)
    return Example(fold, drawn, evidence, border_cues(evidence), truth[:, truth.any(axis=0)] + 1e-6)
